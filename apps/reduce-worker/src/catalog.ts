import type { Catalog } from '#analyses';
import {
  InputError,
  LIMITS,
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
  estimateReadings,
  findFewSeries,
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
    const { series: selected, total } = await findFewSeries(
      this.db,
      selection,
      LIMITS.seriesPerRun,
    );
    if (!selected) {
      throw new InputError(
        `This selects ${total} series, and the limit for a run is ${LIMITS.seriesPerRun}. Select fewer.`,
      );
    }
    if (selected.length === 0) {
      const wanted = JSON.stringify(selection);
      throw new InputError(
        wanted === '{}' ? 'No readings are stored yet' : `No series matches ${wanted}`,
      );
    }
    for (const { partition } of selected) this.partitions.add(partition);
    return selected.map((series) => ({ series, ...timeRange(range) }));
  }

  readingsIn(series: Series[], { from, to }: TimeRange): Promise<number> {
    return estimateReadings(
      this.db,
      series.map(({ id }) => id),
      from,
      to,
    );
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
