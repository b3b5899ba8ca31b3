import { z } from 'zod';
import { alertVerdictSchema } from './alerts.js';
import { channelSchema, shownChannelSchema } from './channels.js';
import { durationSchema, textSchema } from './fields.js';
import { severitySchema } from './rules.js';
import { matcherSchema, selectionSchema } from './selection.js';
import { coordinatesSchema, sourceTagsSchema } from './sources.js';
import { HOUR, SECOND, durationMs } from './time.js';

const verdictsSchema = z.array(alertVerdictSchema.exclude(['glitch'])).min(1);

/** Which alerts. Every condition that is given must hold. */
export const alertFilterSchema = selectionSchema.extend({
  rule: matcherSchema.optional().describe("The rule's name"),
  minSeverity: severitySchema.optional(),
  verdicts: verdictsSchema.optional(),
  sources: z.array(sourceTagsSchema).min(1).optional().describe('Each by exactly its tags'),
  near: coordinatesSchema.extend({ km: z.number().min(0.001).max(20_000) }).optional(),
});
export type AlertFilter = z.output<typeof alertFilterSchema>;

const matchSchema = alertFilterSchema.extend({ verdicts: verdictsSchema.default(['event']) });

const pauseSchema = durationSchema.refine(
  (text) => durationMs(text) >= SECOND,
  'must be at least 1s',
);

const settingFields = {
  name: textSchema.nullable(),
  match: matchSchema,
  groupWait: durationSchema
    .refine((text) => durationMs(text) <= HOUR, 'must be at most 1h')
    .describe("How long after a message its group's further news is gathered"),
  remindEvery: pauseSchema.nullable().describe('While an alert fires unacknowledged'),
  escalate: z
    .strictObject({ after: pauseSchema, to: z.int32().positive().describe('A subscription') })
    .nullable()
    .describe('Who hears next when nobody acknowledges'),
  standby: z.boolean().describe('Hears only what is escalated to it'),
  ignoreQuietHours: z.boolean(),
};

export const subscriptionRequestSchema = z.strictObject({
  name: settingFields.name.default(null),
  match: matchSchema.prefault({}),
  channel: channelSchema,
  groupWait: settingFields.groupWait.default('20s'),
  remindEvery: settingFields.remindEvery.default(null),
  escalate: settingFields.escalate.default(null),
  standby: settingFields.standby.default(false),
  ignoreQuietHours: settingFields.ignoreQuietHours.default(false),
});
export type SubscriptionRequest = z.output<typeof subscriptionRequestSchema>;

export const subscriptionChangeSchema = z
  .strictObject({ ...settingFields, channel: channelSchema, disabled: z.boolean() })
  .partial();
export type SubscriptionChange = z.output<typeof subscriptionChangeSchema>;

export const subscriptionSchema = z.object({
  id: z.int(),
  ...settingFields,
  channel: shownChannelSchema,
  accountId: z.int().nullable().describe('Null when a token or a resident made it'),
  resident: z.enum(['unconfirmed', 'confirmed']).nullable(),
  disabled: z.boolean().describe('Also set when the receiver answers 410 Gone'),
  createdAt: z.int(),
  secret: z.string().optional().describe('Signs webhooks. Shown only at creation'),
});
export type Subscription = z.output<typeof subscriptionSchema>;
