import type { Catalog } from '#analyses';
import {
  InputError,
  type Selection,
  type Series,
  type SeriesRange,
  type TimeRange,
  type Upstream,
  timeRange,
} from '#domain';
import {
  type FreshSpan,
  type Sql,
  findSeries,
  findUpstream,
  labelsOf,
  loadModel,
  seriesByIds,
  seriesOfSources,
} from '#storage';

/** An automatic run judges new readings among this many earlier ones. */
const AUTOMATIC_HISTORY = 2000;

/** Answers a plan's questions, and notes which partitions the run will read. */
export class StoreCatalog implements Catalog {
  readonly nowMs = Date.now();
  readonly partitions = new Set<number>();

  /** An automatic run's `scope` stands in for whatever it selects. */
  constructor(
    private readonly db: Sql,
    private readonly scope?: FreshSpan[],
  ) {}

  async select(selection: Selection, range: Partial<TimeRange>): Promise<SeriesRange[]> {
    if (this.scope) return this.fresh(new Map(this.scope.map((span) => [span.id, span])));
    const selected = await findSeries(this.db, selection);
    if (selected.length === 0) {
      const wanted = JSON.stringify(selection);
      throw new InputError(
        wanted === '{}' ? 'No readings are stored yet' : `No series matches ${wanted}`,
      );
    }
    for (const { partition } of selected) this.partitions.add(partition);
    return selected.map((series) => ({ series, ...timeRange(range) }));
  }

  async sourcesOf(selected: Series[]): Promise<Series[][]> {
    const sources = new Map(selected.map(({ source }): [string, Series[]] => [source, []]));
    for (const series of await seriesOfSources(this.db, [...sources.keys()]))
      sources.get(series.source)?.push(series);
    return [...sources.values()];
  }

  async upstreamOf(selected: Series[]): Promise<Map<number, Upstream[]>> {
    const upstream = await findUpstream(
      this.db,
      selected.map(({ id }) => id),
    );
    for (const { series } of [...upstream.values()].flat()) this.partitions.add(series.partition);
    return upstream;
  }

  readonly model: Catalog['model'] = (name, version) => loadModel(this.db, name, version);

  readonly labelsOf: Catalog['labelsOf'] = (...asked) => labelsOf(this.db, ...asked);

  private async fresh(spans: Map<number, FreshSpan>): Promise<SeriesRange[]> {
    return (await seriesByIds(this.db, [...spans.keys()])).map((series) => {
      const { first, last } = spans.get(series.id)!;
      return { series, from: first, to: last + 1, history: AUTOMATIC_HISTORY };
    });
  }
}
