import { z } from 'zod';
import { idSchema } from './fields.js';
import { silenceSchema } from './silences.js';

const entrySchema = z.object({
  at: z.int(),
  kind: z.enum(['verdict', 'answer', 'held', 'dropped', 'escalated', 'message', 'attempt']),
  subscriptionId: z.int().nullable(),
  deliveryId: z.int().nullable(),
  text: z.string(),
});
export type TimelineEntry = z.output<typeof entrySchema>;

/** An entry as it is read. `gotThrough` holds for an attempt that succeeded. */
export type StoredTimelineEntry = TimelineEntry & { gotThrough: boolean };

export const timelineSchema = z.object({
  entries: z.array(entrySchema).describe('Oldest first'),
  silence: silenceSchema.nullable().describe('One that covers the alert, while that is open'),
  subscriptions: z.array(
    z.object({
      id: z.int(),
      name: z.string().describe('Its own, or else its channel and id'),
      told: z.boolean().describe('A message about this alert has reached it'),
      why: z.string(),
    }),
  ),
});
export type Timeline = z.output<typeof timelineSchema>;

export const timelineQuerySchema = z.strictObject({
  subscriptionId: idSchema.optional().describe('By default, up to 200 of those you may see'),
});
export type TimelineQuery = z.output<typeof timelineQuerySchema>;
