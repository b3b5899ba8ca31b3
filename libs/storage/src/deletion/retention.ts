// Retention deletes old readings, never series: a sensor that has long been silent is still missed.
import { isDeepStrictEqual } from 'node:util';
import {
  DAY,
  MINUTE,
  type Retention,
  type RetentionPolicy,
  type Series,
  durationMs,
  policyFor,
  timeRange,
} from '#domain';
import type { Database } from '../database.js';
import { forgetReview } from '../review/index.js';
import { findSeries } from '../series.js';
import type { Sql } from '../sql.js';
import { cutBlocks, deletionSteps } from './delete.js';

const REPEAT_MS = 10 * MINUTE;

/** A cut rewrites a block, so a series waits until it has this much to lose. */
const graceOf = ({ keep }: Retention) => Math.min(durationMs(keep) / 10, DAY);

export function listRetention(db: Sql): Promise<RetentionPolicy[]> {
  return db.query('SELECT id, metric, keep FROM retention ORDER BY id');
}

/** Replaces any policy for the same name or pattern. */
export async function setRetention(db: Sql, { metric, keep }: Retention): Promise<void> {
  await db.query(
    `INSERT INTO retention (metric, keep) VALUES ($1, $2)
     ON CONFLICT (md5(metric::text)) DO UPDATE SET keep = excluded.keep, applied_at = 0`,
    [JSON.stringify(metric), keep],
  );
}

export async function deleteRetention(db: Sql, id: number): Promise<void> {
  await db.query('DELETE FROM retention WHERE id = $1', [id]);
}

export const expiredBy = ({ keep }: Retention) => timeRange({ to: Date.now() - durationMs(keep) });

async function othersThan(db: Sql, policy: Retention): Promise<Retention[]> {
  return (await listRetention(db)).filter(
    ({ metric }) => !isDeepStrictEqual(metric, policy.metric),
  );
}

function fallingTo(policy: Retention, policies: Retention[], series: Series[]): Series[] {
  const names = [...new Set(series.map(({ metric }) => metric))];
  const own = new Set(names.filter((name) => policyFor(policies, name) === policy));
  return series.filter(({ metric }) => own.has(metric));
}

/** The series that a policy covers, given the others. It need not be stored. */
export async function governedBy(db: Sql, policy: Retention): Promise<Series[]> {
  const policies = [policy, ...(await othersThan(db, policy))];
  return fallingTo(policy, policies, await findSeries(db, { metric: policy.metric }));
}

/** The policies that would take over its series, were it deleted. */
export async function heirsOf(db: Sql, policy: Retention): Promise<[Retention, Series[]][]> {
  const [others, series] = [await othersThan(db, policy), await governedBy(db, policy)];
  return others.map((heir) => [heir, fallingTo(heir, others, series)]);
}

async function apply(db: Database, policy: RetentionPolicy): Promise<number> {
  const range = expiredBy(policy);
  let deleted = 0;
  for (const step of await deletionSteps(db, await governedBy(db, policy))) {
    const due = await db.query<{ id: number }>(
      `SELECT id FROM unnest($1::int4[]) id WHERE $2 > (
         SELECT first_t FROM blocks WHERE series_id = id AND died IS NULL ORDER BY last_t LIMIT 1)`,
      [step.map(({ id }) => id), Math.floor(range.to - graceOf(policy))],
    );
    if (due.length === 0) continue;
    // Someone who sees their mistake and changes the policies must stop a pass that is under way.
    const policies = await listRetention(db);
    const isDue = new Set(due.map(({ id }) => id));
    const cut = step.filter(
      ({ id, metric }) => isDue.has(id) && policyFor(policies, metric)?.keep === policy.keep,
    );
    if (cut.length === 0) continue;
    await db.transaction(async (tx) => {
      for (const count of await cutBlocks(tx, cut, range)) deleted += count;
      await forgetReview(
        tx,
        cut.map(({ id }) => id),
        range,
      );
    });
  }
  return deleted;
}

/** Applies the policies that no worker has taken lately, and returns how many readings went. */
export async function applyRetention(db: Database): Promise<number> {
  const taken = await db.query<RetentionPolicy>(
    `UPDATE retention SET applied_at = now_ms() WHERE id IN (
       SELECT id FROM retention WHERE applied_at < now_ms() - $1 FOR UPDATE SKIP LOCKED)
     RETURNING id, metric, keep`,
    [REPEAT_MS],
  );
  let deleted = 0;
  for (const policy of taken) deleted += await apply(db, policy);
  return deleted;
}
