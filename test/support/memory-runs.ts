// Carries out an analysis in one process, over readings held in memory.
import { type Catalog, type StepContext, analysisFor } from '#analyses';
import {
  type BlockInfo,
  DEFAULT_SOURCE_TAGS,
  InputError,
  type LabelRequest,
  type Series,
  type StoredColumn,
  type StoredModel,
  type Tags,
  type TimeRange,
  labelSpans,
  runRequestSchema,
  selects,
  seriesReview,
  sourceOf,
  timeRange,
} from '#domain';

export interface Stored {
  metric: string;
  tags?: Tags;
  t: number[];
  v: number[];
  rejected?: TimeRange[];
}

/** Series are cut into blocks of `blockSize`. */
export async function runInMemory(
  body: object,
  stored: Stored[],
  blockSize = 8192,
  { labels = [], models = [] }: { labels?: LabelRequest[]; models?: StoredModel[] } = {},
) {
  const request = runRequestSchema.parse(body);
  const all = stored.map(({ metric, tags = {} }, id): Series => ({
    id,
    metric,
    tags,
    source: sourceOf(tags, DEFAULT_SOURCE_TAGS),
    partition: 0,
  }));
  const blocksOf = ({ id }: Series): BlockInfo[] =>
    Array.from({ length: Math.ceil(stored[id].t.length / blockSize) }, (_, n) => {
      const [t, v] = [stored[id].t, stored[id].v].map((column) =>
        column.slice(n * blockSize, (n + 1) * blockSize),
      );
      return {
        seriesId: id,
        born: n,
        first: t[0],
        last: t.at(-1)!,
        count: t.length,
        min: Math.min(...v),
        max: Math.max(...v),
      };
    });
  const reviewOf = ({ series }: { series: Series }) =>
    seriesReview(
      [],
      (stored[series.id].rejected ?? []).map((range) => ({ ...range, action: 'reject' })),
    );
  const versionsOf = (name: string) => models.filter(({ info }) => info.name === name);
  const model: Catalog['model'] = async (name, version = versionsOf(name).length) => {
    const found = versionsOf(name).find(({ info }) => info.version === version);
    if (!found) throw new InputError(`There is no model "${name}"`);
    return structuredClone(found);
  };
  const details: unknown[][] = [];
  const context: StepContext = {
    listBlocks: async (ranges) =>
      ranges.map(({ series, from, to, history }) =>
        blocksOf(series).filter(({ first, last }) => first < to && (history || last >= from)),
      ),
    loadBlocks: async (blocks) =>
      blocks.map(({ seriesId, born }) => {
        const first = born * blockSize;
        const [t, v] = [stored[seriesId].t, stored[seriesId].v].map((column): StoredColumn => ({
          read: (start, stop, out, at) => out.set(column.slice(first + start, first + stop), at),
        }));
        return { t, v };
      }),
    pause: async () => {},
    seriesByIds: async (ids) => ids.map((id) => all[id]),
    rejectedOf: async (ranges) => ranges.map((range) => reviewOf(range).rejected),
    reviewsOf: async (ranges) => ranges.map(reviewOf),
    model,
    saveModel: async (draft, learned) => {
      const info = { ...draft, version: versionsOf(draft.name).length + 1, createdAt: 0 };
      models.push({ info, body: structuredClone(learned) });
      return info;
    },
    detail: async <Detail>(stage: number, shard: number) =>
      structuredClone(details[stage][shard]) as Detail,
  };
  const catalog: Catalog = {
    nowMs: 2e12,
    model,
    select: async (selection, range) =>
      all
        .filter((series) => selects(selection, series))
        .sort((a, b) => a.metric.localeCompare(b.metric))
        .map((series) => ({ series, ...timeRange(range) })),
    readingsIn: async (series, { from, to }) =>
      series.flatMap(({ id }) => stored[id].t.filter((t) => t >= from && t < to)).length,
    sourcesOf: async (selected) =>
      [...new Set(selected.map(({ source }) => source))].map((source) =>
        all.filter((series) => series.source === source),
      ),
    labelsOf: async (groups, range) => {
      const { from, to } = timeRange(range);
      const inside = labels
        .map((label) => ({
          ...label,
          from: Math.max(label.from ?? from, from),
          to: Math.min(label.to ?? to, to),
        }))
        .filter((label) => label.from < label.to);
      return labelSpans(inside, groups);
    },
    upstreamOf: async () => new Map(),
  };

  const analysis = analysisFor(request);
  let inputs = await analysis.plan(request, catalog);
  for (const stage of analysis.stages) {
    const mapped = await Promise.all(
      inputs.map((input) => stage.map(request, structuredClone(input), context)),
    );
    details.push(mapped.map(({ detail }) => detail));
    const reduced = await stage.reduce(
      request,
      mapped.map(({ output }) => structuredClone(output)),
      context,
    );
    if (Array.isArray(reduced)) inputs = reduced;
    else {
      const rows: Record<string, never>[] = [];
      for await (const page of reduced.pages) rows.push(...(page as typeof rows));
      return { rows, summary: reduced.summary as Record<string, never> };
    }
  }
  throw new Error('The last stage gave no result');
}
