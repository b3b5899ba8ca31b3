// The words that every channel shares.
import { Temporal } from 'temporal-polyfill';
import {
  type Alert,
  type News,
  type Notice,
  type NoticeKind,
  type Tags,
  formatSeries,
  sortedTags,
} from '#domain';

/** `2026-05-03 18:30 UTC` */
export function formatTime(atMs: number, timeZone = 'UTC'): string {
  const local = Temporal.Instant.fromEpochMilliseconds(atMs).toZonedDateTimeISO(timeZone);
  const text = local.toPlainDateTime().toString({ smallestUnit: 'minute' });
  return `${text.replace('T', ' ')} ${timeZone}`;
}

/** `mill, logan`: a source as residents would know it. */
export const placeName = (source: Tags) =>
  sortedTags(source)
    .map(([, value]) => value)
    .join(', ');

const ENDINGS: NoticeKind[] = ['resolved', 'withdrawn', 'late'];

export const isEnding = ({ kind }: Pick<Notice, 'kind'>) => ENDINGS.includes(kind);

function labelOf({ kind, alert }: Omit<Notice, 'incident'>): string {
  if (alert.verdict === 'finding') return 'Finding';
  if (kind === 'late') return 'Late, already over';
  if (kind !== 'firing') return kind[0].toUpperCase() + kind.slice(1);
  if (alert.verdict === 'sensor-fault') return 'Sensor fault';
  if (alert.crossesAt !== undefined) return 'Forecast';
  if (alert.approaching) return alert.verified ? 'Approaching' : 'Approaching, unconfirmed';
  return alert.verified ? 'Event' : 'Unconfirmed event';
}

/** One line that says what happened. */
export function headline(notice: Omit<Notice, 'incident'>): string {
  const { alert } = notice;
  // A forecast's condition looks ahead until it resolves by itself.
  const isAhead = alert.crossesAt !== undefined && alert.endedAt === null;
  const verb = isEnding(notice) ? (isAhead ? 'was to be' : 'was') : isAhead ? 'will be' : 'is';
  return `${labelOf(notice)}: ${formatSeries(alert)} ${verb} ${alert.condition}`;
}

/** The reasons, and whatever else a person needs in order to act. */
export function details({ kind, alert }: Omit<Notice, 'incident'>, timeZone?: string): string[] {
  const { approaching, overruled, acknowledged } = alert;
  const time = (at: number) => formatTime(at, timeZone);
  const said = ({ comment }: { comment?: string }) => (comment ? `: ${comment}` : '');
  const verdict = approaching ? 'that there was no event upstream' : `it ${overruled?.verdict}`;
  const ruling = overruled && `${overruled.by} ruled ${verdict}${said(overruled)}`;
  if (kind === 'withdrawn' && ruling) return [ruling];
  return [
    kind === 'escalated' && 'nobody has acknowledged it',
    ruling,
    approaching &&
      !isEnding({ kind }) &&
      `expected to arrive between ${time(approaching.earliest)} and ${time(approaching.latest)}`,
    ...alert.reasons,
    acknowledged && `${acknowledged.by} acknowledged it${said(acknowledged)}`,
  ].filter((line) => typeof line === 'string');
}

const SEVERITY_ORDER: Alert['severity'][] = ['critical', 'warning', 'info'];

/** What still needs attention comes first, the worst of it at the top. */
export function byUrgency(notices: Notice[]): Notice[] {
  const rank = (notice: Notice) =>
    (isEnding(notice) ? SEVERITY_ORDER.length : 0) + SEVERITY_ORDER.indexOf(notice.alert.severity);
  return notices.toSorted((a, b) => rank(a) - rank(b));
}

function countedAs({ kind, alert }: Notice): string {
  if (alert.verdict === 'finding') return 'found';
  if (kind === 'late') return 'already over';
  if (kind === 'reminder') return 'still firing';
  return kind === 'firing' && alert.approaching ? 'approaching' : kind;
}

/** One line for a whole message. */
export function title({ type, notices }: Pick<News, 'type' | 'notices'>): string {
  if (type === 'test') return 'Test message from Stillwell';
  if (notices.length === 1) return headline(notices[0]);
  const counts = new Map<string, number>();
  for (const notice of byUrgency(notices)) {
    const what = countedAs(notice);
    counts.set(what, (counts.get(what) ?? 0) + 1);
  }
  const parts = [...counts].map(([what, count]) => `${count} ${what}`);
  return `${notices[0].alert.rule}: ${parts.join(', ')}`;
}
