import './state-timelines.css';
import { Group, Stack, Text } from '@mantine/core';
import { keepPreviousData } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import type { ClassifySummary, Run, SourceStates, Stretch } from '#domain';
import { HOUR, type TimeRange } from '#domain/light';
import { api } from '../../api/client.js';
import { counted, formatTags, formatTime } from '../../ui/format.js';
import { TextLink } from '../../ui/links.js';
import { Loaded } from '../../ui/loaded.js';
import { Empty } from '../../ui/page.js';
import { Pager } from '../../ui/pager.js';
import { withMargins } from '../../ui/period.js';
import { useZone } from '../../ui/time.js';
import { useView } from './use-view.js';

const PAGE = 25;
const WIDTH = 1000;
const KNOWN_COLORS = new Map([
  ['normal', 'color-mix(in srgb, var(--mantine-color-teal-6) 22%, transparent)'],
  ['minor', 'color-mix(in srgb, var(--mantine-color-yellow-5) 55%, transparent)'],
  ['unknown', 'var(--mantine-color-gray-6)'],
]);
const FAULT_COLORS = ['red', 'violet', 'orange', 'blue', 'pink', 'lime', 'grape', 'cyan'];

/** Mildest first, which is the order to paint them in. */
function colorsOf(labels: string[]): Map<string, string> {
  const known = (label: string) => KNOWN_COLORS.get(label.toLowerCase());
  const faults = labels.filter((label) => !known(label)).sort();
  return new Map([
    ...[...KNOWN_COLORS].flatMap(([, color]) =>
      labels.filter((label) => known(label) === color).map((label) => [label, color] as const),
    ),
    ...faults.map(
      (label, i) =>
        [label, `var(--mantine-color-${FAULT_COLORS[i % FAULT_COLORS.length]}-6)`] as const,
    ),
  ]);
}

const percent = new Intl.NumberFormat('en', { style: 'percent', maximumSignificantDigits: 2 });

interface Props {
  source: SourceStates;
  range: TimeRange;
  colors: Map<string, string>;
}

function Timeline({ source: { tags, rows, faultRows, stretches }, range, colors }: Props) {
  const [zone, navigate] = [useZone(), useNavigate()];
  const xOf = (t: number) => (WIDTH * (t - range.from)) / (range.to - range.from);
  const describe = ({ label, from, to, metrics }: Stretch) =>
    `${label} from ${formatTime(from, zone)} to ${formatTime(to - (to % 1000), zone)}${metrics.length > 0 ? `, because of ${metrics.join(', ')}` : ''}`;
  const latest = stretches.reduce((a, b) => (b.to > a.to ? b : a));
  return (
    <div className="state-row">
      <Text size="sm" truncate>
        <TextLink to="/explore" search={{ select: { tags }, ...range }}>
          {formatTags(tags) || 'No tags'}
        </TextLink>
      </Text>
      <Text size="xs" c="dimmed" ta="right" truncate>
        {percent.format(faultRows / rows)} faulty, ends {latest.label}
      </Text>
      <svg
        role="img"
        aria-label={`Last ${describe(latest)}`}
        viewBox={`0 0 ${WIDTH} 1`}
        preserveAspectRatio="none"
      >
        {[...colors].flatMap(([label, fill]) =>
          stretches
            .filter((one) => one.label === label)
            .map((one) => (
              <rect
                key={one.from}
                x={Math.min(xOf(one.from), WIDTH - 2)}
                width={Math.max(xOf(one.to) - xOf(one.from), 2)}
                height={1}
                style={{ fill }}
                onClick={() =>
                  void navigate({
                    to: '/explore',
                    search: { select: { tags }, ...withMargins(one, HOUR) },
                  })
                }
              >
                <title>{describe(one)}</title>
              </rect>
            )),
        )}
      </svg>
    </div>
  );
}

export function StateTimelines({ run: { id, summary } }: { run: Run }) {
  const { model, version, method, labels, notes } = summary as ClassifySummary;
  const { offset = 0, change } = useView();
  const zone = useZone();
  const query = api.useQuery(
    'get',
    '/api/v1/runs/{id}/states',
    { params: { path: { id }, query: { limit: PAGE, offset } } },
    { staleTime: 'static', placeholderData: keepPreviousData },
  );
  const colors = colorsOf(Object.keys(labels));
  return (
    <Loaded query={query} height={200}>
      {({ total, sources }) => {
        const all = sources.flatMap(({ stretches }) => stretches);
        if (all.length === 0)
          return (
            <Empty title="No readings to classify">
              {notes.join(' ') || 'Try a longer time range.'}
            </Empty>
          );
        const range = {
          from: all.reduce((least, { from }) => Math.min(least, from), Infinity),
          to: all.reduce((most, { to }) => Math.max(most, to), -Infinity),
        };
        return (
          <Stack gap={6}>
            <Group gap="md" fz="xs">
              {[...colors].map(([label, color]) => (
                <Group key={label} gap={6}>
                  <span className="state-swatch" style={{ background: color }} />
                  <bdi>{label}</bdi>
                </Group>
              ))}
              <Text inherit c="dimmed" ml="auto">
                {counted(total, 'source')}, by {model ? `${model} version ${version}` : method}, in{' '}
                {zone}
              </Text>
            </Group>
            {sources.map((source) => (
              <Timeline key={JSON.stringify(source.tags)} {...{ source, range, colors }} />
            ))}
            <div className="state-row">
              <Group
                className="state-axis"
                justify="space-between"
                fz="xs"
                c="dimmed"
                wrap="nowrap"
              >
                {[0, 0.5, 1].map((share) => (
                  <Text key={share} inherit visibleFrom={share === 0.5 ? 'sm' : undefined}>
                    {formatTime(range.from + share * (range.to - range.from), zone).slice(0, 16)}
                  </Text>
                ))}
              </Group>
            </div>
            <Pager
              things="sources"
              {...{ total, offset }}
              size={PAGE}
              onChange={(to) => change({ offset: to || undefined })}
            />
            {notes.map((note) => (
              <Text key={note} size="sm" c="dimmed">
                {note}
              </Text>
            ))}
          </Stack>
        );
      }}
    </Loaded>
  );
}
