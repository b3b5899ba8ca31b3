// Turns a source's classified rows into alerts: one for each class of fault that lasts.
import type { Prediction } from '#algorithms';
import { type Episode, HOUR, formatDuration, quote } from '#domain';
import { uploadPeriod } from '../arrivals.js';
import { type Changes, isOpen, newEpisode } from '../changes.js';
import { maxHold } from '../holds.js';
import type { Member } from '../member.js';
import { plural } from '../words.js';

/** A class is sent once this many rows show it, and is a glitch if as many in a row do not. */
const ROWS_TO_SEND = 3;
const ROWS_TO_END = 10;
const LONGEST_UPLOAD_MS = 2 * HOUR;

/** One class of fault on one source. It is kept after it ends, as it may come back. */
export interface Case {
  episode: Episode;
  /** The series that the alert is filed under. */
  seriesId: number;
  rows: number;
  /** Rows in a row without it, and the time of the first. */
  clearRows: number;
  clearSince: number;
  /** When its last sent alert ended. */
  lastEventEnd?: number;
}

export function caseOf({ series }: Member, episode: Episode, last?: Case): Case {
  const lastEventEnd =
    last?.episode.state === 'resolved' ? last.episode.endedAt! : last?.lastEventEnd;
  return { episode, seriesId: series.id, rows: 0, clearRows: 0, clearSince: 0, lastEventEnd };
}

/** `by` names the classifier. */
export function faultEpisode(
  member: Member,
  t: number,
  value: number,
  { label, metrics }: Prediction,
  by: string,
): Episode {
  const { severity, when } = member.settingsAt!(t);
  const { repairs = {} } = when.fault!;
  const repair = Object.hasOwn(repairs, label) ? repairs[label] : undefined;
  return newEpisode({
    condition: `showing fault ${quote(label)}`,
    severity,
    startedAt: t,
    value,
    class: label,
    metrics,
    ...(repair && { repair }),
    reasons: [
      `${by} found ${quote(label)}${metrics.length > 0 ? `, from ${metrics.join(', ')}` : ''}`,
    ],
  });
}

export function sendCase(
  member: Member,
  { episode }: Case,
  how: string,
  verified: boolean,
  changes: Changes,
): void {
  const reasons = [
    ...episode.reasons,
    how,
    ...(episode.repair ? [`repair to try: ${episode.repair}`] : []),
  ];
  changes.update(member.series, episode, { state: 'firing', verdict: 'event', verified, reasons });
}

/** A row that shows the class. `isSudden` is for a method that marks only the moment of a change. */
export function noteShown(
  member: Member,
  found: Case,
  t: number,
  isSudden: boolean,
  changes: Changes,
): void {
  const { episode } = found;
  found.rows++;
  found.clearRows = 0;
  if (episode.state !== 'pending') return;
  const { forMs } = member.settingsAt!(t);
  const lasted = t - episode.startedAt;
  if (forMs === undefined ? isSudden || found.rows >= ROWS_TO_SEND : lasted >= forMs) {
    const how = `it showed in ${plural(found.rows, 'reading')}${lasted > 0 ? ` over ${formatDuration(lasted)}` : ''}`;
    sendCase(member, found, how, true, changes);
  } else if (found.rows === 1) changes.update(member.series, episode);
}

/** A row that does not show the class. */
export function noteClear(member: Member, found: Case, t: number, changes: Changes): void {
  const { episode, lastEventEnd = -Infinity } = found;
  if (!isOpen(episode)) return;
  if (found.clearRows++ === 0 || t < found.clearSince) found.clearSince = t;
  const settings = member.settingsAt!(t);
  if (episode.state === 'pending') {
    if (found.clearRows < (settings.forMs === undefined ? ROWS_TO_SEND : 1)) return;
    changes.update(member.series, episode, {
      state: 'suppressed',
      verdict: 'glitch',
      endedAt: found.clearSince,
      reasons: [`held: it showed in only ${plural(found.rows, 'reading')}`, ...episode.reasons],
    });
    return;
  }
  const longest = maxHold(member, settings);
  const clearMs = t - found.clearSince;
  const isRelapse = episode.startedAt - lastEventEnd < longest;
  const isOver =
    settings.clearForMs === undefined
      ? found.clearRows >= ROWS_TO_END && (!isRelapse || clearMs >= longest)
      : clearMs >= settings.clearForMs;
  if (isOver) changes.update(member.series, episode, { state: 'resolved', endedAt: t });
}

/** How long a source may say nothing before the fault that it last showed is sent anyway. */
export function patienceFor(member: Member, { episode, clearRows }: Case): number {
  if (episode.state !== 'pending' || clearRows > 0) return Infinity;
  const settings = member.settingsAt!(episode.startedAt);
  const nextUpload = 1.5 * Math.min(uploadPeriod(member.state.arrivals), LONGEST_UPLOAD_MS);
  return Math.ceil(
    Math.max(
      settings.forMs ?? 0,
      settings.maxHoldMs ?? Math.max(maxHold(member, settings), nextUpload),
    ),
  );
}
