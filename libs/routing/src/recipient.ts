// What one subscription should hear of one alert now, and when to think again.
import {
  type Alert,
  MAX_TIME,
  type NoticeKind,
  type Recipient,
  type Subscriber,
  type TimelineEntry,
  durationMs,
} from '#domain';
import type { Muting } from './silences.js';
import { weeklyEnd } from './weekly.js';
import { formatTime } from './wording.js';

export interface Situation {
  alert: Alert;
  subscriber: Subscriber;
  muting: Muting | undefined;
  /** The incident that an alert would belong to if they were first told of it now. */
  incident: number;
  nowMs: number;
}

export interface Decision {
  next: Recipient;
  say?: NoticeKind;
  escalateTo?: number;
  /** For the timeline. */
  notes: Pick<TimelineEntry, 'kind' | 'text'>[];
}

const DISABLED = 'the subscription is disabled';

function describe({ silence: { id, visit, author, comment }, until }: Muting): string {
  const end = until === MAX_TIME ? 'it ends' : formatTime(until);
  const cause = `${visit ? 'site visit' : 'silence'} ${id} by ${author}`;
  return `${cause} covers it until ${end}${comment ? `: ${comment}` : ''}`;
}

/** Waits out quiet hours, if they apply. */
function quietly({ alert, subscriber: { quietHours }, nowMs }: Situation) {
  if (!quietHours || quietHours.except.includes(alert.severity)) return undefined;
  const dueAt = weeklyEnd(quietHours, quietHours.timezone, nowMs);
  if (dueAt === undefined) return undefined;
  return { dueAt, hold: `quiet hours last until ${formatTime(dueAt, quietHours.timezone)}` };
}

function drop(recipient: Recipient, text: string): Decision {
  return { next: { ...recipient, isDone: true }, notes: [{ kind: 'dropped', text }] };
}

/** The alert has ended, or has been given another verdict. */
function conclude(recipient: Recipient, situation: Situation): Decision {
  const { alert, subscriber, muting } = situation;
  const isOverruled = alert.verdict !== recipient.verdict;
  const isTold = recipient.incident !== null;
  if (!isTold) {
    if (subscriber.disabled) return drop(recipient, DISABLED);
    if (isOverruled) return drop(recipient, 'the verdict was overruled before it could be told');
    if (recipient.escalatedFrom) return drop(recipient, 'it ended before it could be told');
    if (muting?.isWithin || (muting && recipient.wasSilenced))
      return drop(recipient, `it ended while ${describe(muting)}`);
    if (muting)
      return { next: { ...recipient, hold: describe(muting), dueAt: muting.until }, notes: [] };
  }
  // Whoever heard of the start hears of the end sooner or later, or their pager would stay open.
  if (subscriber.disabled) return { next: { ...recipient, hold: DISABLED }, notes: [] };
  const quiet = quietly(situation);
  if (quiet) return { next: { ...recipient, ...quiet }, notes: [] };
  return {
    next: { ...recipient, incident: recipient.incident ?? situation.incident, isDone: true },
    say: !isTold ? 'late' : isOverruled ? 'withdrawn' : 'resolved',
    notes: [],
  };
}

function reminderTime(recipient: Recipient, { alert, subscriber }: Situation): number {
  if (!subscriber.remindEvery || alert.acknowledged) return Infinity;
  // Counted from the incident, so that its alerts share one reminder.
  return (recipient.remindedAt ?? recipient.incident!) + durationMs(subscriber.remindEvery);
}

/** PagerDuty would go on ringing. To a person, word of an answer would be one more interruption. */
function needsAnswer(
  { incident, knowsOfAnswer }: Recipient,
  { alert, subscriber }: Situation,
): boolean {
  const isPager = subscriber.channelType === 'pagerduty' && !subscriber.disabled;
  return isPager && incident !== null && alert.acknowledged !== null && !knowsOfAnswer;
}

function newsFor(recipient: Recipient, situation: Situation): NoticeKind | undefined {
  const { alert, nowMs } = situation;
  if (recipient.incident === null) return recipient.escalatedFrom ? 'escalated' : 'firing';
  if ((alert.approaching?.revision ?? 0) > recipient.revision) return 'updated';
  if (needsAnswer(recipient, situation)) return 'acknowledged';
  return reminderTime(recipient, situation) <= nowMs ? 'reminder' : undefined;
}

function inform(recipient: Recipient, situation: Situation): Decision {
  const { alert, subscriber, nowMs } = situation;
  if (subscriber.disabled) return { next: { ...recipient, hold: DISABLED }, notes: [] };
  const say = newsFor(recipient, situation);
  if (say === 'escalated' && alert.acknowledged)
    return drop(recipient, 'it was acknowledged before it could be told');
  const quiet = say && say !== 'acknowledged' && quietly(situation);
  if (quiet) return { next: { ...recipient, ...quiet }, notes: [] };
  const next = {
    ...recipient,
    incident: recipient.incident ?? situation.incident,
    revision: alert.approaching?.revision ?? 0,
    knowsOfAnswer: alert.acknowledged !== null,
    remindedAt: say === 'reminder' ? nowMs : recipient.remindedAt,
  };
  const remindAt = reminderTime(next, situation);
  return { next: { ...next, dueAt: remindAt < Infinity ? remindAt : null }, say, notes: [] };
}

/** Goes ahead whether or not the message got through: an unreachable person cannot answer. */
function escalate(decision: Decision, { alert, subscriber, nowMs }: Situation): Decision {
  const { next, notes } = decision;
  if (!subscriber.escalate || alert.acknowledged || next.hasEscalated) return decision;
  const { after, to } = subscriber.escalate;
  const at = next.awaitedSince! + durationMs(after);
  if (at > nowMs) return { ...decision, next: { ...next, dueAt: Math.min(next.dueAt ?? at, at) } };
  const text = `nobody acknowledged within ${after}, so it goes on to subscription ${to}`;
  return {
    ...decision,
    next: { ...next, hasEscalated: true },
    escalateTo: to,
    notes: [...notes, { kind: 'escalated', text }],
  };
}

function choose(recipient: Recipient, situation: Situation): Decision {
  const { alert, muting, nowMs } = situation;
  if (alert.state !== 'firing' || alert.verdict !== recipient.verdict)
    return conclude(recipient, situation);
  if (muting) {
    const held = {
      hold: describe(muting),
      dueAt: muting.until,
      awaitedSince: null,
      wasSilenced: true,
    };
    return needsAnswer(recipient, situation)
      ? { next: { ...recipient, ...held, knowsOfAnswer: true }, say: 'acknowledged', notes: [] }
      : { next: { ...recipient, ...held }, notes: [] };
  }
  const awaitedSince = recipient.awaitedSince ?? nowMs;
  return escalate(inform({ ...recipient, awaitedSince, wasSilenced: false }, situation), situation);
}

export function decide(recipient: Recipient, situation: Situation): Decision {
  const decision = choose({ ...recipient, hold: null, dueAt: null }, situation);
  const { hold } = decision.next;
  if (hold && hold !== recipient.hold) decision.notes.unshift({ kind: 'held', text: hold });
  return decision;
}
