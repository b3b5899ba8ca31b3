import { z } from 'zod';
import { episodeSchema } from './alerts.js';
import { checkRange, durationSchema, rangeFields, tagsSchema } from './fields.js';
import { LIMITS } from './limits.js';
import { ruleRequestSchema } from './rules.js';
import { selectionSchema } from './selection.js';

const commonFields = {
  ...rangeFields,
  seed: z.int().default(1).describe('The same seed gives the same rows'),
  shards: z
    .int()
    .min(1)
    .max(LIMITS.shardsPerStage)
    .optional()
    .describe('Map jobs a stage. By default it follows the size of the data'),
};

const rankRequestSchema = z.strictObject({
  kind: z.literal('rank'),
  select: selectionSchema.default({}),
  ...commonFields,
  method: z.literal('sampling').default('sampling'),
  top: z
    .union(
      [z.int().min(1).max(LIMITS.rowsPerRun), z.literal('all')],
      `must be "all" or a whole number from 1 to ${LIMITS.rowsPerRun}`,
    )
    .default(100),
  on: z.enum(['residual', 'value']).default('residual'),
  samples: z.int().min(1).max(100).default(10).describe('Draws whose scores are averaged'),
  sampleSize: z.int().min(2).max(1000).default(20),
});
export type RankRequest = z.output<typeof rankRequestSchema>;

const scoreRequestSchema = z.strictObject({
  kind: z.literal('score'),
  select: selectionSchema.default({}),
  ...commonFields,
});
export type ScoreRequest = z.output<typeof scoreRequestSchema>;

const backtestRequestSchema = z.strictObject({
  kind: z.literal('backtest'),
  rule: ruleRequestSchema,
  ...commonFields,
  compareFor: durationSchema
    .optional()
    .describe('The `for` to compare with. By default, one more reading'),
});
export type BacktestRequest = z.output<typeof backtestRequestSchema>;

export const runRequestSchema = z
  .discriminatedUnion('kind', [rankRequestSchema, scoreRequestSchema, backtestRequestSchema])
  .check(checkRange);
export type RunRequest = z.output<typeof runRequestSchema>;

export const rankRowSchema = z.object({
  metric: z.string(),
  tags: tagsSchema,
  t: z.int(),
  v: z.number(),
  score: z.number(),
});
export type RankRow = z.output<typeof rankRowSchema>;

export const scoreRowSchema = rankRowSchema.omit({ v: true });
export type ScoreRow = z.output<typeof scoreRowSchema>;

export const backtestRowSchema = z.object({
  metric: z.string(),
  tags: tagsSchema,
  ...episodeSchema.shape,
});
export type BacktestRow = z.output<typeof backtestRowSchema>;

const strategySchema = z.object({
  sent: z.int().describe('Events sent'),
  meanDelayMs: z.number().nullable().describe('From the start of a breach to its message'),
});

export const backtestSummarySchema = z.object({
  series: z.int(),
  readings: z.int(),
  rule: strategySchema.extend({ held: z.int(), sensorFaults: z.int() }),
  plainThreshold: strategySchema,
  for: strategySchema,
});
export type BacktestSummary = z.output<typeof backtestSummarySchema>;

export const runSchema = z.object({
  id: z.int(),
  kind: z.string(),
  state: z.enum(['queued', 'running', 'done', 'failed', 'cancelled']),
  automatic: z.boolean().describe('Started by new data rather than by a request'),
  request: z.looseObject({}),
  progress: z.object({
    stage: z.int().describe('Stages finished'),
    stages: z.int(),
    shardsDone: z.int().describe('Of the current stage'),
    shards: z.int(),
  }),
  summary: z.looseObject({}).nullable(),
  error: z.string().nullable(),
  createdAt: z.int(),
  finishedAt: z.int().nullable(),
});
export type Run = z.output<typeof runSchema>;
