// For runs that give many rows, which their shards keep as columns.
import type { SeriesName } from '#domain';
import { ROWS_PER_PAGE, type StepContext } from './analysis.js';

export type Columns = Record<string, Float64Array> & { t: Float64Array };
export type SeriesColumns = SeriesName & { columns: Columns };

/** The rows of a stage whose shards each saved a list of `SeriesColumns` as their detail. */
export async function* pagesOfColumns(
  context: StepContext,
  stage: number,
  shards: number,
): AsyncGenerator<object[]> {
  const page: object[] = [];
  for (let shard = 0; shard < shards; shard++) {
    for (const { metric, tags, columns } of await context.detail<SeriesColumns[]>(stage, shard)) {
      const named = Object.entries(columns);
      for (let i = 0; i < columns.t.length; i++) {
        const row: Record<string, unknown> = { metric, tags };
        for (const [name, values] of named) row[name] = values[i];
        if (page.push(row) === ROWS_PER_PAGE) yield page.splice(0);
      }
    }
  }
  if (page.length > 0) yield page;
}
