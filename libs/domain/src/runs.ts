import { z } from 'zod';
import { episodeSchema } from './episodes.js';
import { checkRange, durationSchema, idSchema, pageSchema, tagsSchema } from './fields.js';
import { FAULT_REQUESTS } from './faults.js';
import { findingSchema } from './findings.js';
import { FORECAST_REQUESTS } from './forecasts.js';
import { OUTLIER_REQUESTS, rankRowSchema } from './outliers.js';
import { runFields } from './run-fields.js';
import { ruleRequestSchema } from './rules.js';
import { selectionSchema } from './selection.js';

const scoreRequestSchema = z.strictObject({
  kind: z.literal('score'),
  select: selectionSchema.default({}),
  ...runFields,
});
export type ScoreRequest = z.output<typeof scoreRequestSchema>;

const backtestRequestSchema = z.strictObject({
  kind: z.literal('backtest'),
  rule: ruleRequestSchema,
  ...runFields,
  compareFor: durationSchema
    .optional()
    .describe('The `for` to compare with. By default, one more reading'),
});
export type BacktestRequest = z.output<typeof backtestRequestSchema>;

export const runRequestSchema = z
  .discriminatedUnion('kind', [
    ...OUTLIER_REQUESTS,
    ...FAULT_REQUESTS,
    ...FORECAST_REQUESTS,
    scoreRequestSchema,
    backtestRequestSchema,
  ])
  .check(checkRange);
export type RunRequest = z.output<typeof runRequestSchema>;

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

const backtestSummarySchema = z.object({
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
  scheduleId: z.int().nullable().describe('The schedule that started it'),
  request: z.looseObject({}),
  progress: z.object({
    stage: z.int().describe('Stages finished'),
    stages: z.int(),
    shardsDone: z.int().describe('Of the current stage'),
    shards: z.int(),
  }),
  summary: z.looseObject({ findings: z.array(findingSchema).optional() }).nullable(),
  error: z.string().nullable(),
  createdAt: z.int(),
  finishedAt: z.int().nullable(),
});
export type Run = z.output<typeof runSchema>;

export const runQuerySchema = pageSchema.extend({
  scheduleId: idSchema.optional(),
  state: runSchema.shape.state.optional(),
  automatic: z.stringbool().optional(),
});
export type RunQuery = z.output<typeof runQuerySchema>;
