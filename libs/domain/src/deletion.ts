import { z } from 'zod';
import { tagsSchema, textSchema } from './fields.js';
import { longDurationSchema, rangeParamsSchema, selectionOf } from './queries.js';
import { matches } from './matching.js';
import { HOUR, durationMs } from './time.js';

/** A report names this many series, and counts the rest. */
export const SERIES_PER_REPORT = 100;

export const dryRunQuerySchema = z.strictObject({
  dryRun: z.stringbool().default(false).describe('Only report what would go'),
});

export const deletionQuerySchema = rangeParamsSchema
  .safeExtend(dryRunQuerySchema.shape)
  .refine((query) => {
    const { metric, tags = {} } = selectionOf(query);
    return metric !== undefined || Object.keys(tags).length > 0;
  }, 'must name a metric or a tag');
export type DeletionQuery = z.output<typeof deletionQuerySchema>;

export const deletionReportSchema = z.object({
  dryRun: z.boolean(),
  readings: z.int(),
  total: z.int().describe('How many series those are in'),
  series: z
    .array(z.object({ metric: z.string(), tags: tagsSchema, readings: z.int() }))
    .describe(`The first ${SERIES_PER_REPORT}`),
});
export type DeletionReport = z.output<typeof deletionReportSchema>;

const policyFields = {
  metric: z.union(
    [textSchema, z.strictObject({ glob: textSchema })],
    'must be text or {"glob": "…"}',
  ),
  keep: longDurationSchema.refine((text) => durationMs(text) >= HOUR, 'must be at least 1h'),
};

export const retentionRequestSchema = z.strictObject({
  ...policyFields,
  dryRun: z.boolean().default(false).describe('Only report what would go'),
});
export type RetentionRequest = z.output<typeof retentionRequestSchema>;
export type Retention = Pick<RetentionRequest, 'metric' | 'keep'>;

export const retentionPolicySchema = z.object({ id: z.int(), ...policyFields });
export type RetentionPolicy = z.output<typeof retentionPolicySchema>;

/** The policy that names the metric, else the longest pattern, else the one that keeps longest. */
export function policyFor<Policy extends Retention>(
  policies: Policy[],
  name: string,
): Policy | undefined {
  const detail = ({ metric }: Policy) =>
    typeof metric === 'string' ? Infinity : metric.glob.length;
  return policies
    .filter(({ metric }) => matches(metric, name))
    .sort((a, b) => detail(b) - detail(a) || durationMs(b.keep) - durationMs(a.keep))[0];
}
