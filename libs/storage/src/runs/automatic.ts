import { MINUTE, SECOND } from '#domain';
import { type FreshSpan, takeFresh } from '../blocks/fresh.js';
import { type Sql, lock } from '../sql.js';

const QUIET_MS = 5 * SECOND;
const LONGEST_WAIT_MS = MINUTE;
/** After a run, rest this many times as long as it took: about a twentieth of the workers' time. */
const REST_FACTOR = 20;
/** A run that was interrupted by an outage only seems to have taken long. */
const LONGEST_REST_MS = 30 * MINUTE;
const KEPT_RUNS = 100;

// The runs of one round start together, and the next waits for the rest of each.
const IS_DUE = `
  SELECT FROM fresh_readings
  HAVING (max(packed_at) < now_ms() - ${QUIET_MS} OR min(packed_at) < now_ms() - ${LONGEST_WAIT_MS})
    AND NOT EXISTS (
      SELECT FROM runs WHERE automatic AND (finished_at IS NULL
        OR finished_at + least(${REST_FACTOR} * (finished_at - created_at), ${LONGEST_REST_MS}) >= now_ms()))`;

export async function isAutomaticRunDue(db: Sql): Promise<boolean> {
  return (await db.query(IS_DUE)).length > 0;
}

/** What the next automatic runs should cover, if they are due. Create them in the same transaction. */
export async function takeAutomaticScope(tx: Sql): Promise<FreshSpan[]> {
  await lock(tx, 'autoRank');
  if (!(await isAutomaticRunDue(tx))) return [];
  await tx.query(
    `DELETE FROM runs WHERE automatic AND id <= (
       SELECT id FROM runs WHERE automatic ORDER BY id DESC OFFSET ${KEPT_RUNS - 1} LIMIT 1)`,
  );
  return takeFresh(tx);
}
