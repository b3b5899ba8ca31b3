import { z } from 'zod';
import { verdictSchema } from './episodes.js';
import { idSchema, pageSchema } from './fields.js';
import { matcherSchema, selectionSchema } from './selection.js';

const channelSchema = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('webhook'),
    url: z.url({ protocol: /^https?$/, error: 'must be an http:// or https:// URL' }).max(2048),
  }),
  z.strictObject({
    type: z.literal('email'),
    to: z.email({ pattern: z.regexes.html5Email }).max(254),
  }),
]);
export type Channel = z.output<typeof channelSchema>;

export const subscriptionRequestSchema = z.strictObject({
  match: selectionSchema
    .extend({
      rule: matcherSchema.optional().describe("The rule's name"),
      verdicts: z
        .array(verdictSchema.exclude(['glitch']))
        .min(1)
        .default(['event']),
    })
    .prefault({}),
  channel: channelSchema,
});
export type SubscriptionRequest = z.output<typeof subscriptionRequestSchema>;

export const subscriptionSchema = z.object({
  id: z.int(),
  ...subscriptionRequestSchema.shape,
  disabled: z.boolean().describe('Set when the receiver answered 410 Gone'),
  createdAt: z.int(),
  secret: z.string().optional().describe('Signs webhooks. Shown only at creation'),
});
export type Subscription = z.output<typeof subscriptionSchema>;

const deliveryStateSchema = z.enum(['pending', 'sent', 'failed']);

export const deliverySchema = z.object({
  id: z.int(),
  messageId: z.string().describe('The same on every attempt'),
  alertId: z.int(),
  subscriptionId: z.int(),
  state: deliveryStateSchema,
  attempts: z.int(),
  error: z.string().nullable().describe("The last attempt's error"),
  createdAt: z.int(),
  nextAttemptAt: z.int().nullable(),
  sentAt: z.int().nullable(),
});
export type Delivery = z.output<typeof deliverySchema>;

export const deliveryQuerySchema = pageSchema.extend({
  state: deliveryStateSchema.optional(),
  alertId: idSchema.optional(),
});
export type DeliveryQuery = z.output<typeof deliveryQuerySchema>;
