// What the dispatcher knows of a subscription, and of what it has been told.
import type { QuietHours } from './accounts.js';
import type { AlertVerdict } from './alerts.js';
import type { Channel } from './channels.js';
import type { Subscription } from './subscriptions.js';

/** One subscription's share in one alert, for as long as the alert keeps this verdict. */
export interface Recipient {
  alertId: number;
  subscriptionId: number;
  verdict: AlertVerdict;
  /** The subscription that passed the alert on, unless this one matched it. */
  escalatedFrom: number | null;
  /** When the incident that it was told as part of began. Null until it is told. */
  incident: number | null;
  /** Since when an answer has been awaited. A silence stops this clock. */
  awaitedSince: number | null;
  /** A silence covered the alert when it was last seen firing. */
  wasSilenced: boolean;
  hasEscalated: boolean;
  remindedAt: number | null;
  /** The revision of a downstream warning that it was last told. */
  revision: number;
  knowsOfAnswer: boolean;
  /** Why it is not being told. */
  hold: string | null;
  /** When to look again, if nothing happens to the alert before. */
  dueAt: number | null;
  /** There is nothing more to say. */
  isDone: boolean;
}

export interface Subscriber extends Pick<
  Subscription,
  'id' | 'groupWait' | 'remindEvery' | 'escalate' | 'disabled'
> {
  channelType: Channel['type'];
  quietHours: (QuietHours & { timezone: string }) | null;
}
