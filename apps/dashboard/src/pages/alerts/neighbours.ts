import { hashKey, useQuery } from '@tanstack/react-query';
import type { Alert, Selection } from '#domain';
import { MINUTE, type SeriesName, keyOf } from '#domain/light';
import { call } from '../../api/client.js';
import { seriesParams } from '../../api/series.js';
import { selectOne } from '../../chart/use-chart.js';

const MOST_SIBLINGS = 500;

const seriesOf = async (select: Selection, limit: number) =>
  (await call('get', '/api/v1/series', seriesParams(select, { limit }))).series;

type Subject = Pick<Alert, 'metric' | 'tags' | 'reasons' | 'metrics'>;

/** The series that an alert's verdict may rest on, as the most telling come first. */
async function findNeighbours({ metric, tags, reasons, metrics = [] }: Subject) {
  const own = (await seriesOf(selectOne({ metric, tags }), 1)).at(0);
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

export const useNeighbours = ({ metric, tags, reasons, metrics }: Subject) =>
  useQuery({
    queryKey: ['neighbours', metric, tags, reasons, metrics],
    queryFn: () => findNeighbours({ metric, tags, reasons, metrics }),
    // Reasons change as an alert goes on, and its charts should not blink.
    placeholderData: (last, query) =>
      hashKey(query?.queryKey.slice(1, 3) ?? []) === hashKey([metric, tags]) ? last : undefined,
  });

export type Neighbours = Awaited<ReturnType<typeof findNeighbours>>;

/** The mean time between a series' readings. */
export const cadenceOf = (own: Neighbours['own']) =>
  own && own.count > 1 ? (own.last! - own.first!) / (own.count - 1) : MINUTE;
