import './network.css';
import { Box, Group, Text } from '@mantine/core';
import type { Alert, Link, SourceHealth } from '#domain';
import { MINUTE, durationMs, formatDuration } from '#domain/light';
import { api, call, withId } from '../../api/client.js';
import { useMay } from '../../shell/session.js';
import { formatValue } from '../../ui/format.js';
import { TextLink } from '../../ui/links.js';
import { Loaded } from '../../ui/loaded.js';
import { Section } from '../../ui/page.js';
import { type RowAction, RowMenu, dangerous } from '../../ui/row-menu.js';
import { sourceKey, sourceName } from '../../ui/source-input.js';
import { Time } from '../../ui/time.js';
import { HEALTH, HealthBadge, SLOWLY } from './health.js';
import { type Edge, type Track, layOut, travelTimes } from './layout.js';
import { LinkDialog } from './link-dialog.js';

const LANE_WIDTH = 20;
const MOST_WIDTH = 120;

type LinkEdge = Edge & Link;

/** In lanes across and rows down. */
function pathOf({ from, to, lane }: Track<Edge>): string {
  const half = Math.sign(to.row - from.row) / 2;
  const bend = (row: number, fromLane: number, toLane: number) =>
    `C ${fromLane} ${row + half / 2} ${toLane} ${row + half / 2} ${toLane} ${row + half}`;
  const last = to.row - half;
  return `M ${from.lane} ${from.row} ${bend(from.row, from.lane, lane)} V ${last} ${bend(last, lane, to.lane)}`;
}

interface Due {
  cause: Alert;
  at: number;
}

/** By travel times alone, when each place is first reached by an event that is open above it. */
function arrivalsOf(edges: Edge[], sources: Map<string, SourceHealth>): Map<string, Due> {
  const arrivals = new Map<string, Due>();
  for (const [start, { health, worst }] of sources) {
    if (health !== 'event') continue;
    for (const [key, ms] of travelTimes(edges, start)) {
      const at = worst!.startedAt + ms;
      if (at < (arrivals.get(key)?.at ?? Infinity)) arrivals.set(key, { cause: worst!, at });
    }
  }
  return arrivals;
}

const Minute = ({ at }: { at: number }) => <Time at={Math.round(at / MINUTE) * MINUTE} />;

function Arrival({ source, due }: { source?: SourceHealth; due?: Due }) {
  const event = source?.health === 'event' ? source.worst : undefined;
  const warning = source?.warning;
  const alert = event ?? warning ?? due?.cause;
  if (!alert) return null;
  const { id, metric, startedAt, approaching } = alert;
  return (
    <Text size="xs" mt={2}>
      <TextLink to="/alerts/$id" params={{ id }} underline="always">
        {metric}
      </TextLink>{' '}
      {event ? (
        <>
          since <Minute at={startedAt} />
        </>
      ) : approaching ? (
        <>
          arrives <Minute at={approaching.earliest} /> to <Minute at={approaching.latest} />,
          peaking near {formatValue(Number(approaching.peak.toPrecision(3)))}
        </>
      ) : (
        <>
          is due <Minute at={due!.at} />, if it travels
        </>
      )}
    </Text>
  );
}

const actionsOn = (link: Link): RowAction[] => {
  const name = `the link to ${sourceName(link.downstream)}`;
  return [
    { label: `Edit ${name}`, dialog: (close) => <LinkDialog old={link} onClose={close} /> },
    {
      ...dangerous('Delete', name, 'Its warnings end.', () =>
        call('delete', '/api/v1/links/{id}', withId(link.id)),
      ),
      label: `Delete ${name}`,
    },
  ];
};

function Diagram({ links, linked }: { links: Link[]; linked: SourceHealth[] }) {
  const mayOperate = useMay('operate');
  const edges = links.map<LinkEdge>((link) => ({
    ...link,
    from: sourceKey(link.upstream),
    to: sourceKey(link.downstream),
    travelMs: durationMs(link.travelTime),
  }));
  const names = new Map(
    edges.flatMap((edge) => [
      [edge.from, sourceName(edge.upstream)],
      [edge.to, sourceName(edge.downstream)],
    ]),
  );
  const sources = new Map(linked.map((source) => [sourceKey(source.tags), source]));
  const arrivals = arrivalsOf(edges, sources);
  const isTravelling = ({ from, to }: Edge) =>
    [from, to].every(
      (key) =>
        arrivals.has(key) ||
        sources.get(key)?.warning ||
        (key === from && sources.get(key)?.health === 'event'),
    );
  const { stops, tracks } = layOut(edges);
  const lanes = 1 + Math.max(...tracks.map(({ lane }) => lane));
  const width = Math.min(lanes * LANE_WIDTH, MOST_WIDTH);
  return (
    <div className="network">
      <svg
        aria-hidden
        width={width}
        viewBox={`-0.5 -0.5 ${lanes} ${stops.length}`}
        preserveAspectRatio="none"
      >
        {tracks.map((track) => (
          <path
            key={track.edge.id}
            d={pathOf(track)}
            data-travelling={isTravelling(track.edge) || undefined}
          />
        ))}
      </svg>
      <ol aria-label="Linked sources, upstream first">
        {stops.map(({ key, lane }) => {
          const source = sources.get(key);
          const health = source?.health ?? 'calm';
          const down = edges.filter(({ from }) => from === key);
          return (
            <li key={key} style={{ paddingLeft: width + 10 }}>
              <span
                className="network-stop"
                style={{
                  left: ((lane + 0.5) * width) / lanes,
                  color: `var(--mantine-color-${HEALTH[health].color}-6)`,
                }}
              />
              <Box flex={1} miw={0}>
                <Group gap={6} style={{ rowGap: 0 }}>
                  <Text component="bdi" size="sm" fw={500} lineClamp={2} miw={0}>
                    {names.get(key)}
                  </Text>
                  {health !== 'calm' && <HealthBadge health={health} />}
                </Group>
                <Text size="xs" c="dimmed" lineClamp={2}>
                  {down
                    .map(({ to, travelMs }) => `${formatDuration(travelMs)} to ${names.get(to)}`)
                    .join('; ')}
                </Text>
                <Arrival source={source} due={arrivals.get(key)} />
              </Box>
              {mayOperate && down.length > 0 && (
                <RowMenu
                  name={`the links from ${names.get(key)}`}
                  actions={down.flatMap(actionsOn)}
                />
              )}
            </li>
          );
        })}
      </ol>
    </div>
  );
}

export function Network({ links }: { links: Link[] }) {
  const query = api.useQuery(
    'get',
    '/api/v1/sources/health',
    { params: { query: { isLinked: 'true', limit: 1000 } } },
    SLOWLY,
  );
  return (
    <Section
      title="Upstream and downstream"
      about="Water flows down the page. A dashed red link lies below an open event."
    >
      <Loaded query={query} height={300}>
        {({ sources }) => <Diagram links={links} linked={sources} />}
      </Loaded>
    </Section>
  );
}
