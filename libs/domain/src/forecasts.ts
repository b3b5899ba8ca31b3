import { z } from 'zod';
import { durationSchema, tagsSchema } from './fields.js';
import { runFields } from './run-fields.js';
import { selectionSchema } from './selection.js';
import type { SeriesName } from './series.js';
import { durationMs } from './time.js';

export const FORECAST_LIMITS = {
  horizon: 100_000,
  window: 50_000,
  predictors: 50,
  /** Series that a summary describes. */
  described: 1000,
} as const;

const fields = { select: selectionSchema.default({}), ...runFields };
const lengthSchema = durationSchema.refine((text) => durationMs(text) > 0, 'must be above 0');

const forecastRequestSchema = z.strictObject({
  kind: z.literal('forecast'),
  ...fields,
  horizon: z
    .union(
      [z.int().min(1).max(FORECAST_LIMITS.horizon), lengthSchema],
      `must be a number of steps from 1 to ${FORECAST_LIMITS.horizon}, or a duration such as 6h`,
    )
    .default(24)
    .describe('Steps after the last reading before `to`, or a duration'),
  season: z
    .union([z.literal('none'), lengthSchema], 'must be "none" or a duration such as 24h')
    .optional()
    .describe('By default it is detected'),
});
export type ForecastRequest = z.output<typeof forecastRequestSchema>;

const smoothRequestSchema = z
  .strictObject({
    kind: z.literal('smooth'),
    ...fields,
    method: z.enum(['simple', 'weighted', 'exponential']).default('simple'),
    window: z
      .int()
      .min(1)
      .max(FORECAST_LIMITS.window)
      .optional()
      .describe('Readings; 5 by default'),
    align: z.enum(['trailing', 'centred']).default('trailing'),
    alpha: z
      .number()
      .min(0.001)
      .max(1)
      .optional()
      .describe("A new reading's weight; 0.3 by default"),
  })
  .check(({ value, issues }) => {
    const misplaced =
      value.method === 'exponential'
        ? { window: value.window, align: value.align === 'centred' ? value.align : undefined }
        : { alpha: value.alpha };
    for (const [name, input] of Object.entries(misplaced)) {
      const message = `does not go with the method ${value.method}`;
      if (input !== undefined) issues.push({ code: 'custom', path: [name], input, message });
    }
  });
export type SmoothRequest = z.output<typeof smoothRequestSchema>;

const decomposeRequestSchema = z.strictObject({
  kind: z.literal('decompose'),
  ...fields,
  season: lengthSchema.optional().describe('By default it is detected'),
});
export type DecomposeRequest = z.output<typeof decomposeRequestSchema>;

const regressRequestSchema = z.strictObject({
  kind: z.literal('regress'),
  ...fields,
  predictors: selectionSchema
    .optional()
    .describe("Without tags, it selects among each target's siblings"),
  time: z.boolean().default(false).describe('Time is a predictor too, as it is when no other is'),
  per: lengthSchema.default('1d').describe("The unit of time's coefficient"),
  within: durationSchema
    .optional()
    .describe("How far a predictor's reading may lie from the target's. By default, half a step"),
});
export type RegressRequest = z.output<typeof regressRequestSchema>;

export const FORECAST_REQUESTS = [
  forecastRequestSchema,
  smoothRequestSchema,
  decomposeRequestSchema,
  regressRequestSchema,
] as const;

const name = { metric: z.string(), tags: tagsSchema };
const reading = { ...name, t: z.int(), v: z.number() };

export const forecastRowSchema = z.object({ ...reading, lower: z.number(), upper: z.number() });
export type ForecastRow = z.output<typeof forecastRowSchema>;

export const smoothRowSchema = z.object({ ...reading, smoothed: z.number() });
export type SmoothRow = z.output<typeof smoothRowSchema>;

export const decomposeRowSchema = z.object({
  ...reading,
  trend: z.number(),
  season: z.number(),
  remainder: z.number(),
});
export type DecomposeRow = z.output<typeof decomposeRowSchema>;

export const regressRowSchema = z.object({
  ...name,
  term: z.string().describe('`intercept`, `time`, or a series as metric{tags}'),
  coefficient: z.number().nullable().describe('Null for a term that was left out'),
  standardError: z.number().nullable(),
  note: z.string().nullable().describe('Why the term was left out'),
});
export type RegressRow = z.output<typeof regressRowSchema>;

export const FORECAST_ROWS = [
  forecastRowSchema,
  smoothRowSchema,
  decomposeRowSchema,
  regressRowSchema,
] as const;

/** The summary of each of these runs. Its lists stop at `FORECAST_LIMITS.described`. */
export interface FitSummary<Fit = object> {
  series: number;
  rows: number;
  fits: (SeriesName & Fit)[];
  skippedSeries: number;
  skipped: (SeriesName & { reason: string })[];
}

export interface ForecastFit {
  stepMs: number;
  seasonMs: number | null;
  models: { name: string; weight: number }[];
  readings: number;
  rejected: number;
  outliers: number;
  backtest: { origins: number; error: number; naiveError: number };
}

export interface DecomposeFit {
  seasonMs: number | null;
  trendStrength: number;
  seasonStrength: number;
}

export interface RegressFit {
  readings: number;
  /** The time at which the term `time` is 0. */
  origin: number;
  mse: number;
  residualSd: number | null;
  rSquared: number | null;
  /** Only with one predictor. */
  r: number | null;
  collinear: string[];
}
