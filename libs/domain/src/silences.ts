import { z } from 'zod';
import { checkRange, durationSchema, rangeFields, textSchema } from './fields.js';
import { sourceTagsSchema } from './sources.js';
import { alertFilterSchema } from './subscriptions.js';
import { weeklySchema, zoneNameSchema } from './weekly.js';

const recurringSchema = weeklySchema.extend({ timezone: zoneNameSchema });

const periodFields = {
  ...rangeFields,
  for: durationSchema.optional().describe('In place of `to`'),
  comment: textSchema.optional(),
};

const NOT_BOTH = { path: ['for'], error: 'cannot go with to' };
const hasOneEnd = (period: { to?: number; for?: string }) => period.to === undefined || !period.for;
const hasEnd = (period: { to?: number; for?: string }) => period.to !== undefined || period.for;

export const silenceRequestSchema = z
  .strictObject({
    match: alertFilterSchema.optional().describe('{} silences everything'),
    alertId: z.int32().positive().optional().describe('In place of `match`'),
    ...periodFields,
    untilResolved: z.boolean().optional().describe('Covers only alerts that are open now'),
    recurring: recurringSchema.optional(),
  })
  .check(checkRange)
  .refine(({ match, alertId }) => !match !== !alertId, 'needs either match or alertId')
  .refine(hasOneEnd, NOT_BOTH)
  .refine(
    (request) => hasEnd(request) || request.untilResolved || request.recurring,
    'needs to, for, untilResolved or recurring',
  );
export type SilenceRequest = z.output<typeof silenceRequestSchema>;

export const visitRequestSchema = z
  .strictObject({
    tags: sourceTagsSchema.refine((tags) => Object.keys(tags).length > 0, 'must name the site'),
    ...periodFields,
  })
  .check(checkRange)
  .refine(hasOneEnd, NOT_BOTH)
  .refine(hasEnd, 'needs to or for');
export type VisitRequest = z.output<typeof visitRequestSchema>;

export const silenceSchema = z.object({
  id: z.int(),
  match: alertFilterSchema,
  alertIds: z.array(z.int()).nullable().describe('When set, it covers only these, until they end'),
  from: z.int(),
  to: z.int().nullable(),
  recurring: recurringSchema.nullable(),
  visit: z.boolean(),
  comment: z.string().nullable(),
  author: z.string(),
  ended: z.boolean(),
});
export type Silence = z.output<typeof silenceSchema>;
