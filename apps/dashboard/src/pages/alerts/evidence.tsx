import { MultiSelect, Stack } from '@mantine/core';
import { getRouteApi } from '@tanstack/react-router';
import type { Alert } from '#domain';
import { DAY, MINUTE, type SeriesName, type TimeRange, formatSeries, keyOf } from '#domain/light';
import { Chart } from '../../chart/chart.js';
import type { Limit, Span } from '../../chart/marks.js';
import { lineOf, useEachSeries } from '../../chart/use-chart.js';
import { ZoomButtons } from '../../chart/zoom-buttons.js';
import { lookOf } from '../../ui/alert-badge.js';
import { formatTags } from '../../ui/format.js';
import { ButtonLink } from '../../ui/links.js';
import { Loaded } from '../../ui/loaded.js';
import { Section } from '../../ui/page.js';
import { useNow } from '../../ui/time.js';
import { type Neighbours, cadenceOf, useNeighbours } from './neighbours.js';

const route = getRouteApi('/alerts/$id');
const SIBLINGS_AT_FIRST = 2;
const READINGS_BEFORE = 48;
const SIBLING_COLORS = ['indigo', 'green', 'orange', 'pink'];

/** The episode, with enough before it to show what is usual. */
function rangeOf({ startedAt, endedAt }: Alert, own: Neighbours['own'], now: number): TimeRange {
  const end = Math.max(endedAt ?? now, startedAt);
  const before = Math.max(
    Math.min(READINGS_BEFORE * cadenceOf(own), 30 * DAY),
    2 * (end - startedAt),
    MINUTE,
  );
  const to = Math.max(Math.min(end + before / 2, now), end) + before / 50;
  return { from: Math.floor(startedAt - before), to: Math.ceil(to) };
}

/** From the alert rather than its rule, which may since have changed. */
function limitsOf({ condition }: Alert): Limit[] {
  const level = Number(/^(?:above|below) (\S+)$/.exec(condition)?.[1]);
  return Number.isFinite(level) ? [{ v: level, label: condition }] : [];
}

function Charts({ alert, neighbours }: { alert: Alert; neighbours: Neighbours }) {
  const { own, source, siblings, upstream } = neighbours;
  const search = route.useSearch();
  const navigate = route.useNavigate();
  const usual = rangeOf(alert, own, useNow(5000));
  const range = { from: search.from ?? usual.from, to: search.to ?? usual.to };
  const zoom = (to: TimeRange) =>
    void navigate({ search: { ...search, ...to }, resetScroll: false });

  const nameOf = ({ metric, tags }: SeriesName) =>
    formatSeries({
      metric,
      tags: Object.fromEntries(Object.entries(tags).filter(([name]) => !(name in source))),
    });
  const beside = search.beside ?? siblings.slice(0, SIBLINGS_AT_FIRST).map(nameOf);
  const shown = siblings.filter((one) => beside.includes(nameOf(one)));
  const main = [...(own ? [own] : []), ...upstream];
  const query = useEachSeries([...main, ...shown], range);

  const episode: Span = { from: alert.startedAt, to: alert.endedAt ?? range.to, ...lookOf(alert) };
  const shared = { range, onPick: zoom };
  return (
    <Section
      title="Readings"
      actions={
        <>
          <ZoomButtons range={range} onChange={zoom} />
          <ButtonLink
            variant="default"
            size="xs"
            to="/explore"
            search={{ select: { metric: alert.metric, tags: alert.tags }, ...range }}
          >
            Explore
          </ButtonLink>
        </>
      }
    >
      <Loaded query={query} height={400}>
        {(found) => (
          <Stack gap="xs">
            <Chart
              {...shared}
              label={formatSeries(alert)}
              spans={[episode]}
              limits={limitsOf(alert)}
              lines={main.map((one) =>
                one === own
                  ? lineOf(found(one), nameOf(one))
                  : { ...lineOf(found(one), `upstream, ${formatTags(one.source)}`), color: 'gray' },
              )}
            />
            {shown.map((one, i) => (
              <Chart
                key={keyOf(one)}
                {...shared}
                label={formatSeries(one)}
                height={130}
                spans={[{ ...episode, label: undefined }]}
                lines={[
                  {
                    ...lineOf(found(one), nameOf(one)),
                    color: SIBLING_COLORS[i % SIBLING_COLORS.length],
                  },
                ]}
              />
            ))}
            {siblings.length > SIBLINGS_AT_FIRST && (
              <MultiSelect
                label="Siblings shown"
                size="xs"
                searchable
                limit={50}
                maxValues={8}
                data={siblings.map(nameOf)}
                value={beside}
                onChange={(chosen) =>
                  void navigate({
                    search: { ...search, beside: chosen },
                    replace: true,
                    resetScroll: false,
                  })
                }
              />
            )}
          </Stack>
        )}
      </Loaded>
    </Section>
  );
}

export function Evidence({ alert }: { alert: Alert }) {
  return (
    <Loaded query={useNeighbours(alert)} height={400}>
      {(neighbours) => <Charts alert={alert} neighbours={neighbours} />}
    </Loaded>
  );
}
