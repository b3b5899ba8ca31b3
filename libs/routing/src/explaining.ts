import type {
  PlacedAlert,
  Recipient,
  ResidentOffer,
  StoredTimelineEntry,
  Subscription,
  Timeline,
} from '#domain';
import { type Interest, whyNot } from './matching.js';
import { formatTime } from './wording.js';

function whyUntouched(
  subscription: Interest & Pick<Subscription, 'createdAt'>,
  placed: PlacedAlert,
  offer: ResidentOffer,
): string {
  const { state, verdict, late, notifiedAt, overruled, reasons } = placed.alert;
  if (state === 'pending')
    return `the alert is being held until there is a verdict: ${reasons.join('; ')}`;
  if (verdict === 'glitch' || verdict === null)
    return 'the alert ended as a glitch, which nobody is sent';
  if (notifiedAt === null && late)
    return 'the alert had been over for more than a day when its readings arrived';
  const mismatch = whyNot(subscription, placed, offer);
  if (mismatch) return mismatch;
  if (subscription.createdAt > (overruled?.at ?? notifiedAt ?? Infinity))
    return 'it was made after the alert was sent';
  return state === 'firing' && !overruled
    ? 'it matches now. Either the alert is about to be dispatched, or it did not match at the time'
    : 'it matches now, but did not while the alert was open';
}

/** Answers "why was I told?" or "why was I not?". `entries` are the timeline's for this subscription. */
export function explain(
  subscription: Interest & Pick<Subscription, 'id' | 'createdAt'> & { isStream: boolean },
  placed: PlacedAlert,
  {
    recipient,
    entries,
    offer,
  }: { recipient: Recipient | undefined; entries: StoredTimelineEntry[]; offer: ResidentOffer },
): Omit<Timeline['subscriptions'][number], 'name'> {
  const { id } = subscription;
  const message = entries.find(({ kind }) => kind === 'message');
  const attempts = entries.filter(({ kind }) => kind === 'attempt');
  if (message) {
    const told = subscription.isStream || attempts.some(({ gotThrough }) => gotThrough);
    return {
      id,
      told,
      why: told
        ? message.text
        : `${message.text}, but ${attempts.at(-1)?.text ?? 'it has yet to be tried'}`,
    };
  }
  const why =
    (recipient && !recipient.isDone
      ? (recipient.hold ??
        `it is gathered for its group's follow-up, due at ${formatTime(recipient.dueAt ?? 0)}`)
      : entries.at(-1)?.text) ?? whyUntouched(subscription, placed, offer);
  return { id, told: false, why };
}
