import { z } from 'zod';
import { InputError } from '../errors.js';
import {
  checkRange,
  pageSchema,
  rangeFields,
  tagParam,
  tagsSchema,
  textSchema,
} from '../fields.js';
import { LIMITS } from '../limits.js';
import type { SeriesName, Tags } from '../series.js';
import type { TimeRange } from '../time.js';
import { latestWins } from './spans.js';

const MAX_LABELS_PER_REQUEST = 100_000;
export const MAX_LABEL_BYTES = 16 * 1024 * 1024;

export const labelOriginSchema = z
  .enum(['user', 'verdict'])
  .describe('Posted as a label, or left by overruling the verdict of an alert');
export type LabelOrigin = z.output<typeof labelOriginSchema>;

const labelRequestSchema = z
  .strictObject({
    tags: z.record(textSchema, textSchema).describe('It covers every series that has these'),
    metric: textSchema.optional().describe('Narrows it to one metric'),
    exact: z.boolean().optional().describe('Narrows it to series that have no other tags'),
    ...rangeFields,
    label: textSchema.describe('"normal" means healthy'),
  })
  .check(checkRange);
export type LabelRequest = z.output<typeof labelRequestSchema>;

export const labelsRequestSchema = z
  .array(labelRequestSchema, 'must be a list of {tags, from, to, label}')
  .max(MAX_LABELS_PER_REQUEST);

export const labelSchema = z.object({
  id: z.int(),
  tags: tagsSchema,
  metric: z.string().nullable(),
  exact: z.boolean(),
  from: z.int(),
  to: z.int(),
  label: z.string(),
  origin: labelOriginSchema,
  author: z.string(),
  createdAt: z.int(),
});
export type Label = z.output<typeof labelSchema>;

/** `from` and `to` find the labels that overlap them. */
export const labelFilterSchema = z.strictObject({
  tag: tagParam.optional(),
  metric: textSchema.optional(),
  label: textSchema.optional(),
  origin: labelOriginSchema.optional(),
  ...rangeFields,
});
export type LabelFilter = z.output<typeof labelFilterSchema>;

export const labelQuerySchema = labelFilterSchema
  .extend({
    ...pageSchema.shape,
    covering: z
      .stringbool()
      .optional()
      .describe('`metric` and `tag` name a series: list the labels that cover it'),
  })
  .check(checkRange);
export type LabelQuery = z.output<typeof labelQuerySchema>;

export interface LabelSpan extends TimeRange {
  label: string;
}

/** Something that covers every series with these tags, and with this metric if it names one. */
export interface Tagged {
  tags: Tags;
  metric?: string | null;
  /** Only those that have no other tags. */
  exact?: boolean;
}

export function covers({ tags, metric, exact }: Tagged, series: SeriesName): boolean {
  return (
    (metric ?? series.metric) === series.metric &&
    Object.entries(tags).every(([name, value]) => series.tags[name] === value) &&
    (!exact || Object.keys(series.tags).length === Object.keys(tags).length)
  );
}

/** Finds the items that cover any of a group of series, in their given order. */
function finderOf<Item extends Tagged>(items: Item[]): (group: SeriesName[]) => Item[] {
  // An item is filed under its rarest tag, so that a group meets few that do not cover it.
  const pairsOf = ({ tags }: Tagged) => Object.entries(tags).map((pair) => pair.join('\0'));
  const uses = new Map<string, number>();
  for (const pair of items.flatMap(pairsOf)) uses.set(pair, (uses.get(pair) ?? 0) + 1);
  const filed = new Map<string, number[]>();
  items.forEach((item, i) => {
    const [rarest = ''] = pairsOf(item).sort((a, b) => uses.get(a)! - uses.get(b)!);
    if (!filed.get(rarest)?.push(i)) filed.set(rarest, [i]);
  });
  return (group) =>
    [...new Set(['', ...group.flatMap(pairsOf)])]
      .flatMap((pair) => filed.get(pair) ?? [])
      .sort((a, b) => a - b)
      .map((i) => items[i])
      .filter((item) => group.some((series) => covers(item, series)));
}

/** For each group of series, the items that cover any of them, in their given order. */
export function coveringEach<Item extends Tagged>(items: Item[], groups: SeriesName[][]): Item[][] {
  return groups.map(finderOf(items));
}

/** For each group of series, its labelled spans. `labels` come oldest first, and the newest wins. */
export function labelSpans(labels: (Tagged & LabelSpan)[], groups: SeriesName[][]): LabelSpan[][] {
  const find = finderOf(labels);
  let count = 0;
  return groups.map((group) => {
    const own = find(group);
    if ((count += own.length) > LIMITS.labelsPerRun) {
      throw new InputError(
        `The selected sources have over ${LIMITS.labelsPerRun} labelled ranges between them. Select fewer, or a shorter time.`,
      );
    }
    return latestWins(own.map(({ from, to, label }) => ({ from, to, label })));
  });
}
