import { DAY, type Silence } from '#domain';
import { addFlags, endFlag } from '../review/index.js';
import type { Sql } from '../sql.js';

/** An episode that arrives later than a day after its end is not sent anyway. */
const REMEMBERED_MS = 2 * DAY;

const HAS_ENDED = `(coalesce(to_t <= now_ms(), false) OR alert_ids IS NOT NULL AND NOT EXISTS (
  SELECT FROM alerts WHERE id = ANY(alert_ids) AND state IN ('pending', 'firing')))`;
const SILENCE = `id, match, to_json(alert_ids) AS "alertIds", from_t AS "from", to_t AS "to", recurring,
  flag_id IS NOT NULL AS visit, comment, author, ${HAS_ENDED} AS ended`;

export type NewSilence = Omit<Silence, 'id' | 'visit' | 'ended'> & { flagId?: number };

export async function addSilence(tx: Sql, silence: NewSilence): Promise<Silence> {
  const { match, alertIds, from, to, recurring, flagId, comment, author } = silence;
  const [added] = await tx.query<Silence>(
    `INSERT INTO silences (match, alert_ids, from_t, to_t, recurring, flag_id, comment, author)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING ${SILENCE}`,
    [match, alertIds, from, to, recurring, flagId, comment, author],
  );
  return added;
}

/** A silence on the series with these tags, whose readings are flagged for as long. */
export async function addVisit(
  tx: Sql,
  {
    tags,
    ...visit
  }: Pick<Silence, 'comment' | 'author'> & {
    tags: Record<string, string>;
    from: number;
    to: number;
  },
): Promise<Silence> {
  const { from, to } = visit;
  const [flagId] = await addFlags(tx, [{ tags, from, to, flag: 'site-visit', rejects: true }]);
  return addSilence(tx, { ...visit, match: { tags }, alertIds: null, recurring: null, flagId });
}

/** Newest first. */
export function listSilences(db: Sql, withEnded: boolean): Promise<Silence[]> {
  return db.query(`SELECT ${SILENCE} FROM silences WHERE $1 OR NOT ${HAS_ENDED} ORDER BY id DESC`, [
    withEnded,
  ]);
}

/** Those that may still bear on an alert. */
export function recentSilences(db: Sql): Promise<Silence[]> {
  return db.query(
    `SELECT ${SILENCE} FROM silences
     WHERE (to_t IS NULL OR to_t > now_ms() - ${REMEMBERED_MS}) AND (alert_ids IS NULL OR EXISTS (
       SELECT FROM alerts a WHERE a.id = ANY(alert_ids) AND (state IN ('pending', 'firing')
         OR EXISTS (SELECT FROM outbox WHERE alert_id = a.id)
         OR EXISTS (SELECT FROM recipients WHERE alert_id = a.id AND NOT is_done))))
     ORDER BY id`,
  );
}

/** Ends it now, and has whatever is being held looked at again. Needs the dispatch lock. */
export async function endSilence(tx: Sql, id: number): Promise<boolean> {
  const [ended] = await tx.query<{ flagId: number | null; to: number }>(
    `UPDATE silences SET to_t = least(to_t, now_ms()) WHERE id = $1 RETURNING flag_id AS "flagId", to_t AS "to"`,
    [id],
  );
  if (!ended) return false;
  if (ended.flagId !== null) await endFlag(tx, ended.flagId, ended.to);
  await tx.query(
    'UPDATE recipients SET due_at = now_ms(), has_news = true WHERE due_at IS NOT NULL AND hold IS NOT NULL',
  );
  return true;
}
