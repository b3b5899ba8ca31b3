import { z } from 'zod';
import { messageOf } from './errors.js';
import { parseJson } from './json.js';
import { checkRange, listParam, rangeFields, tagParam, tagsSchema, textSchema } from './fields.js';
import { type Selection, selectionSchema } from './selection.js';
import { DAY, DURATION_PATTERN, durationMs } from './time.js';

export const QUERY_LIMITS = {
  /** In an answer, or held at once on the way to it. */
  points: 5_000_000,
  /** In a series that is downsampled or combined. */
  timesPerSeries: 2_000_000,
  /** A group's series times its distinct timestamps. */
  combinations: 1_000_000_000,
  /** The most that `points` may ask for. */
  buckets: 100_000,
  seriesPerPage: 100_000,
} as const;

/** Unlike a rule's durations, these may span years. */
export const longDurationSchema = z
  .string()
  .max(32)
  .regex(DURATION_PATTERN, { message: 'must be a duration such as 15m, 2h or 30d', abort: true })
  .refine((text) => durationMs(text) <= 36_500 * DAY, 'must be at most 36500d');

const selectParam = z
  .string()
  .transform((text, context): unknown => {
    try {
      return parseJson(text);
    } catch (error) {
      context.addIssue(`must be a selection as JSON: ${messageOf(error)}`);
      return z.NEVER;
    }
  })
  .pipe(selectionSchema);

/** How a URL chooses series. */
const selectionParamsSchema = z
  .strictObject({
    metric: listParam.optional().describe('Repeat it for alternatives'),
    tag: tagParam.optional().describe('name=value. Repeat a name for alternatives'),
    select: selectParam.optional().describe('A selection as JSON, in place of metric and tag'),
  })
  .refine(({ metric, tag, select }) => !select || !(metric ?? tag), {
    path: ['select'],
    message: 'cannot be given with metric or tag',
  });
export type SelectionParams = z.output<typeof selectionParamsSchema>;

export function selectionOf({ metric, tag = {}, select }: SelectionParams): Selection {
  const tags = Object.entries(tag).map(
    ([name, values]) => [name, values.length === 1 ? values[0] : values] as const,
  );
  return select ?? { metric, tags: Object.fromEntries(tags) };
}

export const rangeParamsSchema = selectionParamsSchema.safeExtend(rangeFields).check(checkRange);

const valuesSchema = z
  .enum(['raw', 'cleaned'])
  .default('raw')
  .describe('As written, or with rejected readings left out, drift corrected and gaps filled');
const FLAGS_HINT = "Also give each series' flagged spans. The default is true for cleaned values";

export const readingsQuerySchema = rangeParamsSchema.safeExtend({
  values: valuesSchema,
  flags: z.stringbool().optional().describe(FLAGS_HINT),
});
export type ReadingsQuery = z.output<typeof readingsQuerySchema>;

export const chartQuerySchema = readingsQuerySchema.safeExtend({
  points: z.coerce.number().int().min(2).max(QUERY_LIMITS.buckets).default(1000),
});
export type ChartQuery = z.output<typeof chartQuerySchema>;

export const exportQuerySchema = rangeParamsSchema.safeExtend({
  values: valuesSchema,
  format: z.enum(['csv', 'parquet', 'arff', 'opentsdb']).default('csv'),
  also: z
    .union([z.string(), z.array(z.string()).max(100)])
    .transform((texts) => [texts].flat())
    .pipe(z.array(selectParam))
    .optional()
    .describe('A further selection as JSON. Repeat it for more'),
});
export type ExportQuery = z.output<typeof exportQuerySchema>;

const limitParam = z.coerce.number().int().min(1).max(QUERY_LIMITS.seriesPerPage).default(1000);

export const seriesQuerySchema = selectionParamsSchema.safeExtend({
  q: textSchema.optional().describe('Words that must all occur, in any letter case'),
  limit: limitParam,
  offset: z.coerce.number().int().min(0).default(0),
});
export type SeriesQuery = z.output<typeof seriesQuerySchema>;

export const namesQuerySchema = selectionParamsSchema.safeExtend({
  q: textSchema.optional().describe('Text that must occur, in any letter case'),
  limit: limitParam,
});
export type NamesQuery = z.output<typeof namesQuerySchema>;

/** These follow from summaries. The other reducers need every value. */
export const SUMMARY_REDUCERS = ['avg', 'sum', 'min', 'max', 'count'] as const;
export const reducerSchema = z.enum([
  ...SUMMARY_REDUCERS,
  ...(['first', 'last', 'dev', 'median', 'p50', 'p75', 'p90', 'p95', 'p99', 'p999'] as const),
]);
export type Reducer = z.output<typeof reducerSchema>;

const queryFieldsSchema = z.strictObject({
  select: selectionSchema,
  ...rangeFields,
  values: valuesSchema,
  flags: z.boolean().optional().describe(FLAGS_HINT),
  every: longDurationSchema
    .refine((text) => durationMs(text) > 0, 'must be at least 1ms')
    .or(z.literal('all'))
    .optional()
    .describe('The width of a bucket, or "all" for one bucket'),
  points: z
    .int()
    .min(2)
    .max(QUERY_LIMITS.buckets)
    .optional()
    .describe('In place of every: choose a round width that gives at most this many buckets'),
  downsample: reducerSchema.optional().describe("A bucket's value. The default is avg"),
  fill: z.enum(['null', 'zero']).optional().describe('For empty buckets, otherwise left out'),
  rate: z
    .enum(['gauge', 'counter'])
    .optional()
    .describe('Change per second. A counter that falls has started again from 0'),
  aggregate: reducerSchema.optional().describe("Combines each metric's series"),
  groupBy: z.array(textSchema).optional().describe('Tags whose values are combined apart'),
  interpolate: z
    .boolean()
    .optional()
    .describe("Combine along straight lines between a series' points. The default without buckets"),
});

export const querySchema = queryFieldsSchema.check(checkRange).superRefine((query, context) => {
  const refuse = (fields: (keyof typeof query)[], message: string) => {
    for (const field of fields)
      if (query[field] !== undefined) context.addIssue({ code: 'custom', path: [field], message });
  };
  if (query.every) refuse(['points'], 'cannot be given with every');
  else if (!query.points) refuse(['downsample', 'fill'], 'needs every or points');
  if (!query.aggregate) refuse(['groupBy', 'interpolate'], 'needs aggregate');
  else if (query.flags) refuse(['flags'], 'cannot be given with aggregate');
});
export type Query = z.output<typeof querySchema>;

const named = { metric: z.string(), tags: tagsSchema };
const unit = z.string().nullable();
const columns = {
  t: z.array(z.int()),
  v: z.array(z.number()),
  flags: z.array(z.object({ from: z.int(), to: z.int(), flags: z.array(z.string()) })).optional(),
};
const step = z.int().nullable().describe('The width of a bucket, or null for single readings');

export const readingsAnswerSchema = z.object({
  series: z.array(z.object({ ...named, ...columns })),
});

export const queryAnswerSchema = z.object({
  step,
  series: z.array(
    z.object({
      ...named,
      unit,
      members: z.int().describe('How many series were combined'),
      ...columns,
      v: z.array(z.number().nullable()),
    }),
  ),
});
export type QueryAnswer = z.output<typeof queryAnswerSchema>;

export const chartAnswerSchema = z.object({
  series: z.array(z.object({ ...named, unit, step, ...columns, min: columns.v, max: columns.v })),
});
export type ChartAnswer = z.output<typeof chartAnswerSchema>;

const extentSchema = z.object({
  count: z.int(),
  first: z.int().nullable().describe('The time of the first reading'),
  last: z.int().nullable(),
});
export type Extent = z.output<typeof extentSchema>;

export const seriesAnswerSchema = z.object({
  total: z.int().describe('How many match, on all pages'),
  series: z.array(z.object({ ...named, source: tagsSchema, unit, ...extentSchema.shape })),
});
export type SeriesAnswer = z.output<typeof seriesAnswerSchema>;

export const namesAnswerSchema = z.object({
  total: z.int().describe('How many match, beyond the limit too'),
  names: z.array(z.object({ name: z.string(), series: z.int() })),
});
export type NamesAnswer = z.output<typeof namesAnswerSchema>;
