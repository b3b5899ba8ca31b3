import { z } from 'zod';
import { tagsSchema } from './fields.js';
import { LIMITS } from './limits.js';
import { runFields } from './run-fields.js';
import { selectionSchema } from './selection.js';

/** Each method, with the settings that only some take. */
const METHOD_SETTINGS = {
  sampling: ['multivariate'],
  knn: ['k'],
  'knorr-ng': ['k', 'distance'],
  'three-sigma': ['sigmas', 'side'],
  grubbs: ['alpha', 'side'],
  'tietjen-moore': ['k', 'alpha', 'side'],
  esd: ['k', 'alpha', 'side'],
  mahalanobis: ['multivariate'],
} as const;
export type RankMethod = keyof typeof METHOD_SETTINGS;

export const RANK_LIMITS = {
  k: 1000,
  /** Its critical value costs ten thousand simulations of this many readings. */
  tietjenMooreK: 100,
  /** `samples` times `sampleSize`, in a multivariate ranking. */
  sampledRows: 2000,
  /** In a multivariate ranking. */
  seriesPerSource: 200,
};

const rankFieldsSchema = z.strictObject({
  kind: z.literal('rank'),
  select: selectionSchema.default({}),
  ...runFields,
  method: z.enum(Object.keys(METHOD_SETTINGS) as RankMethod[]).default('sampling'),
  top: z
    .union(
      [z.int().min(1).max(LIMITS.rowsPerRun), z.literal('all')],
      `must be "all" or a whole number from 1 to ${LIMITS.rowsPerRun}`,
    )
    .default(100),
  on: z
    .enum(['residual', 'value'])
    .optional()
    .describe('By default `residual` for sampling and knn, and `value` for the other methods'),
  samples: z.int().min(1).max(100).default(10).describe('Draws whose scores are averaged'),
  sampleSize: z.int().min(2).max(1000).default(20),
  multivariate: z.boolean().optional().describe("Rank each source's series together"),
  k: z
    .int()
    .min(1)
    .max(RANK_LIMITS.k)
    .optional()
    .describe(
      'knn: which neighbour (5). knorr-ng: the most readings near an outlier, itself included (5). tietjen-moore: the number of outliers (2). esd: the most outliers (10)',
    ),
  distance: z.number().min(1e-300).optional().describe('knorr-ng: what counts as near'),
  sigmas: z.number().positive().optional().describe('three-sigma: the limit (3)'),
  alpha: z.number().min(1e-12).max(0.5).optional().describe("A test's significance level (0.05)"),
  side: z.enum(['both', 'upper', 'lower']).optional(),
  findings: z
    .boolean()
    .optional()
    .describe('Look for findings too. On by default, except when sampling single series by value'),
});
export type RankRequest = z.output<typeof rankFieldsSchema>;

const rankRequestSchema = rankFieldsSchema.superRefine((request, context) => {
  const { method, multivariate, k = 0, alpha = 1 } = request;
  const refuse = (field: keyof RankRequest, message: string) =>
    context.addIssue({ code: 'custom', path: [field], message });
  const own: readonly string[] = METHOD_SETTINGS[method];
  for (const field of new Set(Object.values(METHOD_SETTINGS).flat()))
    if (request[field] !== undefined && !own.includes(field))
      refuse(field, `is not a setting of the method ${method}`);
  if (method === 'knorr-ng' && request.distance === undefined)
    refuse('distance', 'is needed by the method knorr-ng');
  if (method === 'mahalanobis' && multivariate === false)
    refuse('multivariate', 'is always true for the method mahalanobis');
  if (method === 'tietjen-moore' && k > RANK_LIMITS.tietjenMooreK)
    refuse('k', `must be at most ${RANK_LIMITS.tietjenMooreK} for tietjen-moore`);
  if (method === 'tietjen-moore' && alpha < 0.001)
    refuse('alpha', 'must be at least 0.001 for tietjen-moore, whose critical value is simulated');
  if (multivariate && request.samples * request.sampleSize > RANK_LIMITS.sampledRows)
    refuse(
      'samples',
      `times sampleSize must be at most ${RANK_LIMITS.sampledRows} in a multivariate ranking`,
    );
});

export const ranksResiduals = ({ on, method }: RankRequest) =>
  on === undefined ? method === 'sampling' || method === 'knn' : on === 'residual';

export const ranksSources = ({ multivariate, method }: RankRequest) =>
  multivariate ?? method === 'mahalanobis';

/** Findings need every reading, where sampling by value can skip most. */
export const seeksFindings = (request: RankRequest) =>
  request.findings ??
  (request.method !== 'sampling' || ranksResiduals(request) || ranksSources(request));

export const rankRowSchema = z.object({
  metric: z.string(),
  tags: tagsSchema,
  t: z.int(),
  v: z.number(),
  score: z.number(),
});
export type RankRow = z.output<typeof rankRowSchema>;

export const OUTLIER_REQUESTS = [rankRequestSchema] as const;
