// Requests to train and to classify.
import { z } from 'zod';
import {
  checkRange,
  durationSchema,
  listParam,
  rangeFields,
  tagsSchema,
  textSchema,
} from './fields.js';
import { classMeasuresSchema, modelNameSchema, trainedMethodSchema } from './models.js';
import { labelOriginSchema } from './review/labels.js';
import { runFields } from './run-fields.js';
import { selectionSchema } from './selection.js';

export const FAULT_LIMITS = {
  /** A model's metrics. */
  metrics: 128,
  /** A table's inputs, and the series that one host's state sums up. */
  inputs: 2048,
  classes: 32,
  tableBytes: 32 * 1024 * 1024,
  tableRows: 300_000,
  tableCells: 2_000_000,
} as const;

const training = {
  model: modelNameSchema,
  method: trainedMethodSchema.default('ensemble'),
};

const trainRequestSchema = z.strictObject({
  kind: z.literal('train'),
  select: selectionSchema.default({}),
  ...runFields,
  ...training,
  features: z
    .enum(['window', 'raw', 'ratio-bins'])
    .optional()
    .describe('By default `window` for the ensemble, and `raw` for the others'),
  origins: z
    .array(labelOriginSchema)
    .min(1)
    .optional()
    .describe("Whose labels to learn from. By default, only users'"),
});
export type TrainRequest = z.output<typeof trainRequestSchema>;

const trainTableRequestSchema = z
  .strictObject({ kind: z.literal('train-table'), ...runFields, ...training })
  .describe('Started by posting a table to /api/v1/tables/train');
export type TrainTableRequest = z.output<typeof trainTableRequestSchema>;

export const untrainedMethodSchema = z.enum(['ratio-bins', 'bands']);

const usualKalman = (isOn: boolean) => (isOn ? { q: 0.1, r: 1 } : undefined);

/** The settings of the methods that need no training. */
export const untrainedFields = {
  window: z.int().min(2).max(1000).default(3).describe('Readings that a ratio is taken over'),
  kalman: z
    .union([
      z.boolean().transform(usualKalman),
      z.strictObject({ q: z.number().min(1e-12).max(1e12), r: z.number().min(1e-12).max(1e12) }),
    ])
    .optional()
    .describe(
      "Smooths the readings first. `q` is the level's variance a step, and `r` the noise's",
    ),
};

const hasOneJudge = ({ model, method }: { model?: string; method?: string }) =>
  (model === undefined) !== (method === undefined);
const ONE_JUDGE = {
  path: ['model'],
  message: 'name either a trained model, or the method "ratio-bins" or "bands"',
};

const classifyRequestSchema = z
  .strictObject({
    kind: z.literal('classify'),
    select: selectionSchema.optional().describe('By default, what the model was trained on'),
    ...runFields,
    model: modelNameSchema.optional(),
    version: z.int32().positive().optional().describe('By default, the newest'),
    method: untrainedMethodSchema.optional().describe('In place of a model'),
    ...untrainedFields,
    rows: z.boolean().default(true).describe('False keeps only the summary and its findings'),
  })
  .refine(hasOneJudge, ONE_JUDGE);
export type ClassifyRequest = z.output<typeof classifyRequestSchema>;

export const FAULT_REQUESTS = [
  trainRequestSchema,
  trainTableRequestSchema,
  classifyRequestSchema,
] as const;

export const trainRowSchema = classMeasuresSchema;

export const classifyRowSchema = z.object({
  tags: tagsSchema,
  t: z.int(),
  label: z.string(),
  confidence: z.number(),
  metrics: z.array(z.string()).describe('Those behind a fault, strongest first'),
  event: z.string().optional().describe("The m-event: each metric's ratio bin"),
  entropy: z.number().optional().describe("Of the window's m-events"),
});
export type ClassifyRow = z.output<typeof classifyRowSchema>;

const classifySummarySchema = z.object({
  model: z.string().optional(),
  version: z.int().optional(),
  method: z.string(),
  sources: z.int(),
  rows: z.int(),
  labels: z.record(z.string(), z.int()).describe('Rows with each label'),
  notes: z.array(z.string()),
});
export type ClassifySummary = z.output<typeof classifySummarySchema>;

export const statesQuerySchema = z
  .strictObject({
    ...rangeFields,
    limit: z.coerce.number().int().min(1).max(1000).default(100),
    offset: z.coerce.number().int().min(0).default(0),
  })
  .check(checkRange);
export type StatesQuery = z.output<typeof statesQuerySchema>;

const stretchSchema = z.object({
  label: z.string(),
  from: z.int(),
  to: z.int(),
  rows: z.int(),
  metrics: z.array(z.string()).describe('Those behind its first row'),
});
export type Stretch = z.output<typeof stretchSchema>;

export const statesAnswerSchema = z.object({
  total: z.int().describe('Sources, on all pages'),
  sources: z.array(
    z.object({
      tags: tagsSchema,
      rows: z.int(),
      faultRows: z.int(),
      stretches: z.array(stretchSchema),
    }),
  ),
});
export type StatesAnswer = z.output<typeof statesAnswerSchema>;
export type SourceStates = StatesAnswer['sources'][number];

const columnFields = {
  label: textSchema.optional().describe("The labels' column"),
  ignore: listParam.default([]).describe('Columns that are not inputs'),
};

const whole = z.coerce.number().pipe(z.int32());

export const trainTableQuerySchema = z.strictObject({
  ...training,
  ...columnFields,
  seed: whole.default(1),
  wait: durationSchema.default('0s').describe('How long to wait for the run to end'),
});
export type TrainTableQuery = z.output<typeof trainTableQuerySchema>;

export const versionQuerySchema = z.strictObject({ version: whole.optional() });
export type VersionQuery = z.output<typeof versionQuerySchema>;

export const classifyTableQuerySchema = z
  .strictObject({
    model: modelNameSchema.optional(),
    ...versionQuerySchema.shape,
    method: untrainedMethodSchema.optional().describe('In place of a model'),
    ...columnFields,
    window: whole.default(3).pipe(untrainedFields.window.unwrap()),
    kalman: z.stringbool().transform(usualKalman).optional(),
  })
  .refine(hasOneJudge, ONE_JUDGE);
export type ClassifyTableQuery = z.output<typeof classifyTableQuerySchema>;
