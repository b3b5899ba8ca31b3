// Squares the stored alerts that are still open with the watches that should hold them.
import type { Episode } from '#domain';
import type { AlertChange } from '#storage';
import { type Roster, type Saved, keyOf } from './roster.js';

type OpenAlert = Omit<AlertChange, 'announce'>;

const alertKey = (ruleId: number, seriesId: number, { startedAt, check }: Episode) =>
  `${ruleId} ${seriesId} ${startedAt} ${check}`;

/** Hands their alerts back to the watches whose state was `lost`, or an upgrade would end them all. */
export function resumeAlerts(
  open: OpenAlert[],
  roster: Roster,
  lost: Saved[],
  nowMs: number,
): void {
  if (lost.length === 0) return;
  const keys = new Set(lost.map(keyOf));
  for (const { seriesId, alert } of open.toSorted(
    (a, b) => a.alert.startedAt - b.alert.startedAt,
  )) {
    const post = roster.followers.get(seriesId)?.find(({ ruleId }) => ruleId === alert.ruleId);
    if (!post || !keys.has(keyOf(post))) continue;
    const { ruleId: _id, rule: _rule, metric: _metric, tags: _tags, ...episode } = alert;
    post.watch.resume(seriesId, episode, nowMs);
  }
}

/** Closes the alerts that no watch holds open, other than those about to be `changed`. */
export function closeOrphans(
  open: OpenAlert[],
  roster: Roster,
  changed: AlertChange[],
  nowMs: number,
): AlertChange[] {
  const held = new Set(
    [...roster.posts].flatMap(({ ruleId, watch }) =>
      watch.openEpisodes().map(({ series, episode }) => alertKey(ruleId, series.id, episode)),
    ),
  );
  for (const { seriesId, alert } of changed) held.add(alertKey(alert.ruleId, seriesId, alert));
  return open
    .filter(({ seriesId, alert }) => !held.has(alertKey(alert.ruleId, seriesId, alert)))
    .map(({ seriesId, alert }) => {
      const wasSent = alert.state === 'firing';
      const reasons = [
        ...alert.reasons,
        'closed because its rule was changed or deleted, or its series was deleted',
      ];
      return {
        seriesId,
        alert: { ...alert, state: wasSent ? 'resolved' : 'suppressed', endedAt: nowMs, reasons },
        announce: wasSent,
      };
    });
}
