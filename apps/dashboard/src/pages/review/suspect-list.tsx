import { Badge, Box, Group, Text, UnstyledButton } from '@mantine/core';
import { useEffect, useRef } from 'react';
import type { Review } from '#domain';
import { DECIDED } from '../../api/reviews.js';
import { capitalised, formatValue } from '../../ui/format.js';
import { Section } from '../../ui/page.js';
import { Pager } from '../../ui/pager.js';
import { SeriesName } from '../../ui/series-name.js';
import { Time } from '../../ui/time.js';
import type { Suspect } from './suspects.js';

export function StandingBadge({
  suspect: { type },
  verdict,
}: {
  suspect: Suspect;
  verdict?: Review;
}) {
  if (!verdict)
    return (
      type && (
        <Badge color="blue" flex="none">
          {capitalised(type)}
        </Badge>
      )
    );
  return (
    <Badge color={verdict.action === 'accept' ? 'teal' : 'red'} flex="none">
      {DECIDED[verdict.action]}
    </Badge>
  );
}

interface Props {
  page: Suspect[];
  offset: number;
  size: number;
  total: number;
  at: number;
  verdictOf: (suspect: Suspect) => Review | undefined;
  goTo: (index: number) => void;
}

export function SuspectList({ page, at, verdictOf, goTo, ...paging }: Props) {
  const list = useRef<HTMLDivElement>(null);
  // `scrollIntoView` would move the page too, and take the chart out of sight on a phone.
  useEffect(() => {
    const box = list.current!;
    const row = box.querySelector<HTMLElement>('[aria-current=true]')!;
    box.scrollTop = row.offsetTop - (box.clientHeight - row.clientHeight) / 2;
  }, [at]);
  return (
    <Section title="Strangest first" flush>
      <Box ref={list} mah={470} pos="relative" style={{ overflowY: 'auto' }}>
        {page.map((suspect, i) => {
          const index = paging.offset + i;
          return (
            <UnstyledButton
              key={index}
              className="row-link"
              w="100%"
              aria-current={index === at}
              tabIndex={index === at ? 0 : -1}
              style={
                index === at
                  ? {
                      boxShadow: 'inset 3px 0 var(--mantine-color-cyan-6)',
                      background: 'var(--page-background)',
                    }
                  : undefined
              }
              onClick={() => goTo(index)}
            >
              <Text span size="sm" lineClamp={1}>
                <SeriesName {...suspect} />
              </Text>
              <Group component="span" justify="space-between" gap="xs" wrap="nowrap" mih={20}>
                <Text span size="xs" c="dimmed">
                  {formatValue(suspect.v)} at <Time at={suspect.t} />
                </Text>
                <StandingBadge suspect={suspect} verdict={verdictOf(suspect)} />
              </Group>
            </UnstyledButton>
          );
        })}
      </Box>
      <Pager things="outliers" {...paging} onChange={goTo} />
    </Section>
  );
}
