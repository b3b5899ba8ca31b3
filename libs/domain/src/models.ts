// Trained fault classifiers.
import { z } from 'zod';
import { selectionSchema, selects } from './selection.js';
import type { SeriesName } from './series.js';

export const modelNameSchema = z
  .string()
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{N} ._-]{0,99}$/u,
    'must be up to 100 letters, digits, spaces, dots, dashes and underscores',
  );

export const TRAINED_METHODS = ['ensemble', 'naive-bayes', 'c45'] as const;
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

export const validationSchema = z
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

export const modelDraftSchema = z.object({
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
  return select !== null && metrics.includes(series.metric) && selects(select, series);
}
