// When writes could be taken, so that our own outages are not held against a sensor.
import type { TimeRange } from '#domain';
import type { Sql } from './sql.js';

const REMEMBERED = 1000;

export async function noteUptime(db: Sql, sinceMs: number): Promise<void> {
  await db.query(
    'INSERT INTO uptimes VALUES ($1, now_ms()) ON CONFLICT (since) DO UPDATE SET until = excluded.until',
    [sinceMs],
  );
}

/** The stretches before `upSinceMs` in which no process took writes, oldest first. */
export function readOutages(db: Sql, upSinceMs: number): Promise<TimeRange[]> {
  return db.query<TimeRange>(
    `WITH forgotten AS (
       DELETE FROM uptimes WHERE since IN (
         SELECT since FROM uptimes WHERE until < (SELECT until FROM uptimes ORDER BY until DESC OFFSET $2 LIMIT 1)
         FOR UPDATE SKIP LOCKED))
     SELECT * FROM (
       SELECT max(until) OVER (ORDER BY since ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS "from", since AS "to"
       FROM (SELECT since, until FROM uptimes WHERE since < $1 UNION ALL SELECT $1, $1) ups
     ) gaps WHERE "from" < "to" ORDER BY "to"`,
    [upSinceMs, REMEMBERED],
  );
}
