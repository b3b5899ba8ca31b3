import type { SeriesRange, SeriesReview, Snapshot } from '#domain';
import { scanTogether } from '../scan.js';
import { indexSeries } from '../series-index.js';
import { usable } from './outcomes.js';

/** For each series, its usable value nearest to each of the `times`, or NaN where none is near. */
export async function valuesNear(
  snapshot: Snapshot,
  series: { range: SeriesRange; review: SeriesReview }[],
  times: Float64Array,
  withinMs: number,
): Promise<Float64Array[]> {
  if (series.length === 0) return [];
  const ranges = series.map(({ range }) => ({
    ...range,
    from: Math.max(range.from, times[0] - withinMs),
    to: Math.min(range.to, times.at(-1)! + withinMs + 1),
  }));
  const columns = series.map(() => ({
    values: new Float64Array(times.length).fill(NaN),
    distances: new Float64Array(times.length).fill(withinMs + 1),
    next: 0,
  }));
  for await (const turn of scanTogether(snapshot, await indexSeries(snapshot, ranges))) {
    turn.forEach((readings, i) => {
      const { t, v } = usable(readings, series[i].review);
      const column = columns[i];
      let nearest = 0;
      for (let at = column.next; t.length > 0 && times[at] <= t.at(-1)! + withinMs; at++) {
        while (times[at] - t[nearest] > t[nearest + 1] - times[at]) nearest++;
        const distance = Math.abs(times[at] - t[nearest]);
        if (distance < column.distances[at]) {
          column.distances[at] = distance;
          column.values[at] = v[nearest];
        }
        // Later times may yet find a nearer reading in the next turn.
        if (times[at] <= t.at(-1)!) column.next = at + 1;
      }
    });
  }
  return columns.map(({ values }) => values);
}
