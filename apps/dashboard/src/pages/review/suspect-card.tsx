import { Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Review } from '#domain';
import { type SeriesName as Name, formatSeries } from '#domain/light';
import { DECIDED } from '../../api/reviews.js';
import { Chart } from '../../chart/chart.js';
import { nthColor } from '../../chart/marks.js';
import { lineOf, useEachSeries } from '../../chart/use-chart.js';
import { capitalised, formatValue } from '../../ui/format.js';
import { ButtonLink } from '../../ui/links.js';
import { Loaded } from '../../ui/loaded.js';
import { Section } from '../../ui/page.js';
import { withMargins } from '../../ui/period.js';
import { SeriesName } from '../../ui/series-name.js';
import { Time } from '../../ui/time.js';
import { type Neighbours, cadenceOf, useNeighbours } from '../alerts/neighbours.js';
import { StandingBadge } from './suspect-list.js';
import type { Suspect } from './suspects.js';

const READINGS_AROUND = 60;
/** What was real often shows in them too. */
const SIBLINGS = 2;

function Charts({ suspect, own, siblings }: { suspect: Suspect } & Neighbours) {
  const { from, to, t, v } = suspect;
  const range = withMargins(suspect, READINGS_AROUND * cadenceOf(own));
  const shown: Name[] = [suspect, ...siblings.slice(0, SIBLINGS)];
  const query = useEachSeries(shown, range);
  const show = shown.map(({ metric, tags }) => ({ metric, tags }));
  return (
    <Loaded query={query} height={280}>
      {(found) => (
        <Stack gap="xs">
          {shown.map((one, i) => (
            <Chart
              key={i}
              label={formatSeries(one)}
              range={range}
              height={i === 0 ? 240 : 110}
              spans={[{ from, to, color: 'red' }]}
              lines={[
                { ...lineOf(found(one), one.metric), color: nthColor(i) },
                ...(i === 0
                  ? [{ label: 'in question', style: 'dots' as const, color: 'red', t: [t], v: [v] }]
                  : []),
              ]}
            />
          ))}
          <ButtonLink
            variant="default"
            size="xs"
            ml="auto"
            to="/explore"
            search={{ show, ...range }}
          >
            Explore
          </ButtonLink>
        </Stack>
      )}
    </Loaded>
  );
}

interface Props {
  title: string;
  suspect: Suspect;
  verdict?: Review;
  /** The buttons. They stand above the charts, so as to stay in one place. */
  children: ReactNode;
}

export function SuspectCard({ title, suspect, verdict, children }: Props) {
  const { from, to, v, reasons } = suspect;
  return (
    <Section title={title}>
      <Stack gap="sm">
        {children}
        <div aria-live="polite" aria-atomic>
          <Group gap="xs">
            <Text>
              <SeriesName {...suspect} />
            </Text>
            <StandingBadge {...{ suspect, verdict }} />
          </Group>
          <Text size="sm">
            {formatValue(v)} at <Time at={from} />
            {to - from > 1 && (
              <>
                {' '}
                to <Time at={to - 1} />
              </>
            )}
            . {capitalised(reasons.join('; '))}.
          </Text>
          <Text size="sm" c="dimmed" mih="1lh">
            {verdict && `${DECIDED[verdict.action]} by ${verdict.author}: ${verdict.reason}`}
          </Text>
        </div>
        <Loaded query={useNeighbours(suspect)} height={280}>
          {(neighbours) => <Charts suspect={suspect} {...neighbours} />}
        </Loaded>
      </Stack>
    </Section>
  );
}
