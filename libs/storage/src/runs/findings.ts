// Publishes each finding once, however many runs find it.
import { DAY, type Finding, type Series } from '#domain';
import { publishFindings } from '../alerts/alerts.js';
import type { Database } from '../database.js';
import { SERIES_COLUMNS } from '../series.js';
import { type Sql, lock, rowSet } from '../sql.js';
import type { ActiveRun } from './runs.js';

/** Longer than any schedule's pause, so that one which still covers a finding keeps it known. */
const REMEMBERED_MS = 400 * DAY;

const FOUND = rowSet('f', { subject: 'text', from_t: 'int8', to_t: 'int8', gap: 'int8' });

/** Lengthens the stretches that are known, notes the rest, and gives the places of those. */
const NOTE_NEW = `
  WITH found AS (SELECT nth, md5(subject)::uuid AS subject, from_t, to_t, gap FROM ${FOUND.from}),
  known AS (
    SELECT f.*, p.id FROM found f, LATERAL (
      SELECT id FROM published_findings
      WHERE subject = f.subject AND to_t > f.from_t - f.gap AND from_t < f.to_t + f.gap
      ORDER BY to_t LIMIT 1) p
  ), grown AS (
    UPDATE published_findings p
    SET from_t = least(p.from_t, k.from_t), to_t = greatest(p.to_t, k.to_t), found_at = now_ms()
    FROM (SELECT id, min(from_t) AS from_t, max(to_t) AS to_t FROM known GROUP BY id) k
    WHERE p.id = k.id AND (k.from_t < p.from_t OR k.to_t > p.to_t OR found_at < now_ms() - ${DAY})
  ), fresh AS (SELECT * FROM found WHERE nth NOT IN (SELECT nth FROM known)),
  noted AS (INSERT INTO published_findings (subject, from_t, to_t) SELECT subject, from_t, to_t FROM fresh)
  SELECT nth::int FROM fresh ORDER BY from_t, nth`;

/** What subscribers know the run's findings by. Undefined once the run has ended. */
async function finderOf(tx: Sql, { id }: ActiveRun): Promise<string | undefined> {
  const [run] = await tx.query<{ name: string }>(
    `SELECT coalesce(definition ->> 'name', 'automatic ' || (request ->> 'kind')) AS name
     FROM runs r LEFT JOIN schedules s ON s.id = schedule_id WHERE r.id = $1 AND finished_at IS NULL`,
    [id],
  );
  return run?.name;
}

export function publishNewFindings(
  db: Database,
  run: ActiveRun,
  findings: Finding[],
): Promise<void> {
  return db.transaction(async (tx) => {
    await lock(tx, 'findings');
    const rule = await finderOf(tx, run);
    if (rule === undefined) return;
    // A series may have been deleted since the run began.
    const stored = await tx.query<Series>(
      `SELECT ${SERIES_COLUMNS} FROM known_series WHERE id = ANY($1)`,
      [findings.map(({ seriesId }) => seriesId)],
    );
    const byId = new Map(stored.map((series) => [series.id, series]));
    const live = findings.filter(({ seriesId }) => byId.has(seriesId));

    const rows = live.map(({ type, subject, seriesId, from, to, gapMs = 0 }) => ({
      subject: JSON.stringify([type, subject === 'source' ? byId.get(seriesId)!.source : seriesId]),
      from_t: from,
      to_t: to,
      gap: Math.ceil(gapMs),
    }));
    const fresh = await tx.query<{ nth: number }>(NOTE_NEW, FOUND.values(rows));
    await publishFindings(
      tx,
      fresh.map(({ nth }) => {
        const { seriesId, condition, reasons, v, from, to } = live[nth - 1];
        return {
          series: byId.get(seriesId)!,
          rule,
          runId: run.id,
          condition,
          reasons,
          value: v,
          startedAt: from,
          endedAt: to - 1,
        };
      }),
    );
  });
}

export async function forgetOldFindings(db: Sql): Promise<void> {
  await db.query(`DELETE FROM published_findings WHERE found_at < now_ms() - ${REMEMBERED_MS}`);
}
