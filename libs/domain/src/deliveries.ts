import { z } from 'zod';
import type { Alert } from './alerts.js';
import { idSchema, pageSchema } from './fields.js';
import type { Tags } from './series.js';

/** What a message says of one alert. `late` is for one that was over before they could be told. */
export type NoticeKind =
  | 'firing'
  | 'escalated'
  | 'reminder'
  | 'updated'
  | 'acknowledged'
  | 'resolved'
  | 'withdrawn'
  | 'late';

export interface Notice {
  kind: NoticeKind;
  /** As it stood when the message was decided, with the verdict that they were told. */
  alert: Alert;
  /** When its incident began: a first message and its follow-up make one. */
  incident: number;
}

/** News of one group: the alerts that share a rule and a verdict. */
export interface News {
  type: 'news' | 'test';
  notices: Notice[];
  /** The group's alerts that are firing after this message, whether or not it names them. */
  firing: number;
  /** Those of the notices' incidents that still have a firing alert. */
  openIncidents: number[];
}

/** Asks a resident whether it was they who subscribed. */
export interface Invitation {
  type: 'invitation';
  sources: Tags[];
}

export type MessageBody = News | Invitation;

const deliveryStateSchema = z.enum(['pending', 'sent', 'failed']);

export const deliverySchema = z.object({
  id: z.int(),
  messageId: z.string().describe('The same on every attempt'),
  type: z.enum(['news', 'test', 'invitation']),
  alertIds: z.array(z.int()),
  subscriptionId: z.int(),
  state: deliveryStateSchema,
  attempts: z.int(),
  error: z.string().nullable().describe("The last attempt's error"),
  createdAt: z.int(),
  nextAttemptAt: z.int().nullable().describe('Null too while it waits for an earlier message'),
  sentAt: z.int().nullable(),
});
export type Delivery = z.output<typeof deliverySchema>;

export const deliveryQuerySchema = pageSchema.extend({
  state: deliveryStateSchema.optional(),
  alertId: idSchema.optional(),
  subscriptionId: idSchema.optional(),
});
export type DeliveryQuery = z.output<typeof deliveryQuerySchema>;
