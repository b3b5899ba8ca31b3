import { useQuery } from '@tanstack/react-query';
import type { Alert, Selection } from '#domain';
import { type SeriesName, keyOf } from '#domain/light';
import { call } from '../../api/client.js';

const MOST_SIBLINGS = 500;

async function seriesOf(select: Selection, limit: number) {
  const query = { select: JSON.stringify(select), limit };
  return (await call('get', '/api/v1/series', { params: { query } })).series;
}

/** The series that an alert's verdict may rest on, as the most telling come first. */
async function findNeighbours({ metric, tags, reasons, metrics = [] }: Alert) {
  const own = (await seriesOf({ metric, tags }, MOST_SIBLINGS)).find(
    (one) => keyOf(one) === keyOf({ metric, tags }),
  );
  const source = own?.source ?? tags;
  const isSource = (other: object) =>
    keyOf({ metric, tags: { ...other } }) === keyOf({ metric, tags: source });
  const [mounted, { links }] = await Promise.all([
    seriesOf({ tags: source }, MOST_SIBLINGS),
    call('get', '/api/v1/links'),
  ]);
  const rankOf = (name: string) =>
    metrics.includes(name)
      ? metrics.indexOf(name)
      : metrics.length + (reasons.some((one) => one.includes(name)) ? 0 : 1);
  const siblings: SeriesName[] = mounted
    .filter((one) => isSource(one.source) && keyOf(one) !== keyOf({ metric, tags }))
    .sort((a, b) => rankOf(a.metric) - rankOf(b.metric));
  const above = links.filter(({ downstream }) => isSource(downstream));
  const upstream = await Promise.all(
    above.map((link) => seriesOf({ metric, tags: link.upstream }, 1)),
  );
  return { own, source, siblings, upstream: upstream.flat() };
}

export const useNeighbours = (alert: Alert) =>
  useQuery({
    queryKey: ['neighbours', alert.id, alert.verdict],
    queryFn: () => findNeighbours(alert),
  });

export type Neighbours = Awaited<ReturnType<typeof findNeighbours>>;
