import { Text, UnstyledButton } from '@mantine/core';
import { Link } from '@tanstack/react-router';
import { useState } from 'react';
import type { Overview } from '#domain';
import { AlertList } from '../../ui/alert-list.js';
import { formatCount } from '../../ui/format.js';
import { Section } from '../../ui/page.js';

const SHOWN_AT_FIRST = 6;

/** Each group's title, and where the whole of it is listed. */
export const GROUPS = {
  events: { title: 'Open events', search: { state: 'firing', verdict: 'event' } },
  pending: { title: 'Being weighed', search: { state: 'pending' } },
  faults: { title: 'Broken sensors', search: { state: 'firing', verdict: 'sensor-fault' } },
  silent: { title: 'Silent sources', search: { state: 'firing', verdict: 'silent' } },
} as const;

type Props = (typeof GROUPS)[keyof typeof GROUPS] & Overview['open']['events'];

export function OpenGroup({ title, search, total, alerts }: Props) {
  const [isWhole, setIsWhole] = useState(false);
  if (total === 0) return null;
  const shown = isWhole ? alerts : alerts.slice(0, SHOWN_AT_FIRST);
  return (
    <Section title={title} flush>
      <AlertList alerts={shown} />
      {shown.length < alerts.length ? (
        <UnstyledButton className="row-link" w="100%" fz="sm" onClick={() => setIsWhole(true)}>
          Show {alerts.length - shown.length} more
        </UnstyledButton>
      ) : (
        total > shown.length && (
          <Link to="/alerts" search={search} className="row-link">
            <Text size="sm">See all {formatCount(total)}</Text>
          </Link>
        )
      )}
    </Section>
  );
}
