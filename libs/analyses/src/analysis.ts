import {
  type LabelOrigin,
  type LabelSpan,
  type ModelDraft,
  type ModelInfo,
  type Selection,
  type Series,
  type SeriesRange,
  type SeriesReview,
  type Snapshot,
  type StoredModel,
  type TimeRange,
  type Upstream,
} from '#domain';

/** What a step may ask of the store. Each call may throw to end a run that was cancelled. */
export interface StepContext extends Snapshot {
  seriesByIds(ids: number[]): Promise<Series[]>;
  /** For each range, its rejected spans when the run began. See `withoutRejected`. */
  rejectedOf(ranges: SeriesRange[]): Promise<TimeRange[][]>;
  /** For each range, its flags and corrections when the run began. See `cleanReadings`. */
  reviewsOf(ranges: SeriesRange[]): Promise<SeriesReview[]>;
  model: Catalog['model'];
  /** Adds the model's next version, once however often the step runs. */
  saveModel(draft: ModelDraft, body: unknown): Promise<ModelInfo>;
  /** The `detail` that a shard of this or an earlier stage saved. */
  detail<Detail>(stage: number, shard: number): Promise<Detail>;
}

export interface Mapped<Output = unknown> {
  /** Goes to the reduce step. */
  output: Output;
  /** Stays in the store, for the later shards that ask for it. */
  detail?: unknown;
}

export interface Result {
  summary: object;
  /** Rows in order, a page at a time. */
  pages: Iterable<object[]> | AsyncIterable<object[]>;
}

/** Steps must be deterministic: any of them may run twice. Their data may hold typed arrays. */
export interface Stage<Request, Input = unknown, Output = unknown> {
  map(request: Request, input: Input, context: StepContext): Promise<Mapped<Output>>;
  /** Gives the inputs of the next stage's shards or, in the last stage, the result. */
  reduce(request: Request, outputs: Output[], context: StepContext): Promise<unknown[] | Result>;
}

/** What planning may ask of the store. The run can read only series that came from here. */
export interface Catalog {
  nowMs: number;
  /** In an order that is the same in every store. Throws when there are none, or too many. */
  select(selection: Selection, range: Partial<TimeRange>): Promise<SeriesRange[]>;
  /** About how many readings these series have in the range, without reading any. */
  readingsIn(series: Series[], range: TimeRange): Promise<number>;
  /** All the series of each of these series' sources. */
  sourcesOf(series: Series[]): Promise<Series[][]>;
  upstreamOf(series: Series[]): Promise<Map<number, Upstream[]>>;
  /** The newest version, unless one is named. Throws when there is none. */
  model(name: string, version?: number): Promise<StoredModel>;
  /** For each group of series, its labelled spans within the range. By default, only users' own. */
  labelsOf(
    groups: Series[][],
    range: Partial<TimeRange>,
    origins?: LabelOrigin[],
  ): Promise<LabelSpan[][]>;
}

/** A kind of run. */
export interface Analysis<Request> {
  /** The rows' fields, in the order that CSV gives them. */
  columns: string[];
  /** The inputs of the first stage's shards. */
  plan(request: Request, catalog: Catalog): Promise<unknown[]>;
  stages: Stage<Request>[];
}

/** Cuts `count` items into at most `parts` even spans, none empty. */
export function evenSpans(count: number, parts: number): { start: number; end: number }[] {
  const spans = Math.min(count, parts);
  return Array.from({ length: spans }, (_, i) => ({
    start: Math.floor((count * i) / spans),
    end: Math.floor((count * (i + 1)) / spans),
  }));
}

export const ROWS_PER_PAGE = 5000;

export function total<T>(items: T[], count: (item: T) => number): number {
  return items.reduce((sum, item) => sum + count(item), 0);
}
