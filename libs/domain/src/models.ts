// Trained fault classifiers.
import { z } from 'zod';
import { selects } from './matching.js';
import { selectionSchema } from './selection.js';
import { type Series, type SeriesName, type Tags, formatSeries } from './series.js';

export const modelNameSchema = z
  .string()
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{N} ._-]{0,99}$/u,
    'must be up to 100 letters, digits, spaces, dots, dashes and underscores',
  );

const TRAINED_METHODS = ['ensemble', 'naive-bayes', 'c45'] as const;
export const trainedMethodSchema = z.enum(TRAINED_METHODS);

const share = z.number().nullable();

const measuresSchema = z.object({
  precision: share,
  recall: share,
  f1: share,
  falseAlarmShare: share.describe('1 - precision'),
});

export const classMeasuresSchema = z.object({
  label: z.string(),
  rows: z.int(),
  ...measuresSchema.shape,
});

const validationSchema = z
  .object({
    folds: z.int(),
    accuracy: share,
    macroF1: share,
    ...measuresSchema.shape,
    classes: z.array(classMeasuresSchema),
    confusion: z.object({
      labels: z.array(z.string()),
      counts: z.array(z.array(z.int())).describe('A row for each true label, by predicted label'),
    }),
  })
  .describe(
    'Cross-validation. Precision, recall and F1 are of any fault against `normal`, or else means over the classes. A measure with nothing to divide by is null',
  );
export type Validation = z.output<typeof validationSchema>;

const modelDraftSchema = z.object({
  name: z.string(),
  method: trainedMethodSchema,
  select: selectionSchema
    .nullable()
    .describe('The series that it applies to. Null when it was trained on a table'),
  metrics: z.array(z.string()).describe("Its inputs: metrics, or a table's columns"),
  classes: z.array(z.string()),
  rows: z.int().describe('Labelled rows'),
  settings: z.looseObject({}).describe('What training chose, such as windows and cut-offs'),
  validation: validationSchema,
  notes: z.array(z.string()),
});
export type ModelDraft = z.output<typeof modelDraftSchema>;

export const modelInfoSchema = modelDraftSchema.extend({ version: z.int(), createdAt: z.int() });
export type ModelInfo = z.output<typeof modelInfoSchema>;

export interface StoredModel {
  info: ModelInfo;
  /** What the algorithms learned. */
  body: unknown;
}

export function modelApplies({ select, metrics }: ModelInfo, series: SeriesName): boolean {
  const isInput = (name: string) => name === series.metric || name.startsWith(`${series.metric}{`);
  return select !== null && metrics.some(isInput) && selects(select, series);
}

/** `cpu{core=1}`: tells a series from its siblings of the same metric. */
function qualifiedName({ metric, tags, source }: Series): string {
  const shared = JSON.parse(source) as Tags;
  const own = Object.entries(tags).filter(([name]) => !Object.hasOwn(shared, name));
  return formatSeries({ metric, tags: Object.fromEntries(own) });
}

/** A classifier's inputs for these sources: their metrics, with further tags where a source repeats one. */
export function inputsOf(sources: Series[][]): string[] {
  const repeated = new Set<string>();
  for (const siblings of sources) {
    const seen = new Set<string>();
    for (const { metric } of siblings) (seen.has(metric) ? repeated : seen).add(metric);
  }
  const names = sources
    .flat()
    .map((series) => (repeated.has(series.metric) ? qualifiedName(series) : series.metric));
  return [...new Set(names)].sort();
}

/** For each input, which of one source's series feeds it. Where several could, the first does. */
export function seriesFor<S extends Series>(inputs: string[], siblings: S[]): (S | undefined)[] {
  const named = new Map<string, S>();
  for (const series of siblings.toReversed()) named.set(series.metric, series);
  for (const series of siblings) named.set(qualifiedName(series), series);
  return inputs.map((input) => named.get(input));
}
