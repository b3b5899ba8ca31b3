// The last reduce step of any ranking: one order of rows, and whole findings, with their names.
import { LIMITS, type RankRequest, type RankRow, type Series, seeksFindings } from '#domain';
import { ROWS_PER_PAGE, type Result, type StepContext, total } from '../analysis.js';
import { type Fragment, findingOf, joinFragments } from '../outliers/fragments.js';
import { type RankedRows, mergeRanked } from './top-rows.js';

/** What a shard found. */
export interface Haul {
  rows: RankedRows;
  fragments: Fragment[];
}

export const limitOf = ({ top }: RankRequest) => (top === 'all' ? LIMITS.rowsPerRun : top);

/** `ids` are those of the run's series, by their numbers. */
export async function rankResult(
  request: RankRequest,
  hauls: Haul[],
  ids: number[],
  context: StepContext,
  summary: object,
): Promise<Result> {
  const known = new Map<number, Series>();
  async function seriesOf(numbers: number[]): Promise<Series[]> {
    const wanted = numbers.map((number) => ids[number]);
    const unknown = new Set(wanted.filter((id) => !known.has(id)));
    if (unknown.size > 0)
      for (const series of await context.seriesByIds([...unknown])) known.set(series.id, series);
    return wanted.map((id) => known.get(id)!);
  }
  async function name(page: [RankedRows, number][]): Promise<RankRow[]> {
    const series = await seriesOf(page.map(([rows, i]) => rows.series[i]));
    return page.map(([rows, i], at) => {
      const { metric, tags } = series[at];
      return { metric, tags, t: rows.t[i], v: rows.v[i], score: rows.score[i] };
    });
  }
  async function* pages() {
    let left = limitOf(request);
    const page: [RankedRows, number][] = [];
    for (const row of mergeRanked(hauls.map(({ rows }) => rows))) {
      if (page.push(row) === ROWS_PER_PAGE) yield await name(page.splice(0));
      if (--left === 0) break;
    }
    if (page.length > 0) yield await name(page);
  }

  const whole = joinFragments(hauls.flatMap(({ fragments }) => fragments));
  const named = await seriesOf(whole.map(({ series }) => series));
  return {
    summary: {
      rows: Math.min(
        total(hauls, ({ rows }) => rows.t.length),
        limitOf(request),
      ),
      shards: hauls.length,
      ...summary,
      findings: seeksFindings(request)
        ? whole.map((one, i) => findingOf(request, one, named[i]))
        : undefined,
    },
    pages: pages(),
  };
}
