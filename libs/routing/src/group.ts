// One subscription's alerts of one rule and verdict: their news goes out together.
import {
  type News,
  type Notice,
  type NoticeKind,
  type PlacedAlert,
  type Recipient,
  SECOND,
  type Subscriber,
  durationMs,
} from '#domain';
import { type Decision, decide } from './recipient.js';
import type { Muting } from './silences.js';

const ALERTS_PER_MESSAGE = 1000;
/** A follow-up may be dispatched this late and still belong to its incident. */
const LATENESS_MS = 5 * SECOND;
/** These say nothing new of the world, so real news need not wait behind them. */
const ROUTINE: NoticeKind[] = ['reminder', 'acknowledged'];

export interface GroupTurn {
  subscriber: Subscriber;
  due: Recipient[];
  /** For each incident, how many of the group's other alerts the subscriber believes to be firing. */
  others: [incident: number, count: number][];
  alertOf(this: void, id: number): PlacedAlert;
  mutingOf(this: void, placed: PlacedAlert): Muting | undefined;
  nowMs: number;
}

export interface GroupOutcome {
  decisions: Decision[];
  messages: News[];
  /** Until then, further news is gathered for a follow-up. Undefined leaves that as it was. */
  foldsUntil?: number;
}

export function decideGroup({
  subscriber,
  due,
  others,
  alertOf,
  mutingOf,
  nowMs,
}: GroupTurn): GroupOutcome {
  const waitMs = durationMs(subscriber.groupWait);
  const latest = [
    ...others.map(([incident]) => incident),
    ...due.map(({ incident }) => incident ?? 0),
  ].reduce((a, b) => Math.max(a, b), 0);
  // An alert that comes later is a new incident, or one answered page could hide it.
  const incident =
    waitMs > 0 && nowMs - latest <= waitMs + LATENESS_MS ? latest : Math.max(nowMs, latest + 1);

  const open = new Set(others.map(([known]) => known));
  let firing = others.reduce((sum, [, count]) => sum + count, 0);
  const notices: Notice[] = [];
  const decisions = due.map((recipient) => {
    const placed = alertOf(recipient.alertId);
    const { alert } = placed;
    const decision = decide(recipient, {
      alert,
      subscriber,
      muting: mutingOf(placed),
      incident,
      nowMs,
    });
    const { next, say } = decision;
    if (say)
      notices.push({
        kind: say,
        alert: { ...alert, verdict: next.verdict },
        incident: next.incident!,
      });
    if (next.incident !== null && !next.isDone) {
      open.add(next.incident);
      firing++;
    }
    return decision;
  });

  const messages: News[] = [];
  for (let i = 0; i < notices.length; i += ALERTS_PER_MESSAGE) {
    const part = notices.slice(i, i + ALERTS_PER_MESSAGE);
    const incidents = new Set(part.map((notice) => notice.incident));
    messages.push({
      type: 'news',
      notices: part,
      firing,
      openIncidents: [...incidents].filter((one) => open.has(one)),
    });
  }
  const isOver = firing === 0 && !notices.some(({ kind }) => kind === 'late');
  const isRoutine = notices.every(({ kind }) => ROUTINE.includes(kind));
  return { decisions, messages, foldsUntil: isRoutine ? undefined : nowMs + (isOver ? 0 : waitMs) };
}
