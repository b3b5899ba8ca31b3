import type { ServiceName, Status } from '#domain';
import { SECOND } from '#domain/light';
import type { Database } from './database.js';
import type { Sql } from './sql.js';
import { noteUptime } from './uptimes.js';

export const HEARTBEAT_MS = 2 * SECOND;
export const PRESUMED_DEAD_MS = 4 * HEARTBEAT_MS;

export async function beat(db: Database, instance: string, service: ServiceName): Promise<void> {
  const [{ since }] = await db.query<{ since: number }>(
    `WITH dead AS (
       DELETE FROM heartbeats WHERE instance IN (
         SELECT instance FROM heartbeats WHERE seen_at < now_ms() - $3 AND instance <> $1 FOR UPDATE SKIP LOCKED))
     INSERT INTO heartbeats AS h VALUES ($1, $2, now_ms(), now_ms(), $4)
     ON CONFLICT (instance) DO UPDATE SET seen_at = excluded.seen_at, is_disk_full = $4,
       since = CASE WHEN h.seen_at < excluded.seen_at - $3 THEN excluded.since ELSE h.since END
     RETURNING since`,
    [instance, service, PRESUMED_DEAD_MS, db.isDiskFull],
  );
  if (service === 'ingest-api') await noteUptime(db, since);
}

export async function signOff(db: Sql, instance: string): Promise<void> {
  await db.query('DELETE FROM heartbeats WHERE instance = $1', [instance]);
}

/** How many processes of each service are alive. */
export async function liveServices(db: Sql): Promise<Partial<Record<ServiceName, number>>> {
  const rows = await db.query<{ service: ServiceName; count: number }>(
    'SELECT service, count(*) FROM heartbeats WHERE seen_at >= now_ms() - $1 GROUP BY service ORDER BY service',
    [PRESUMED_DEAD_MS],
  );
  return Object.fromEntries(rows.map(({ service, count }) => [service, count]));
}

/** Whether any process has lately been refused space. One with nothing to write would never notice. */
export async function isDiskFull(db: Sql): Promise<boolean> {
  return (await db.query('SELECT FROM heartbeats WHERE is_disk_full')).length > 0;
}

const backlog = (consumer: string) => `(
  SELECT coalesce(sum(l.readings), 0)::int8 FROM log_cursors c,
    LATERAL (SELECT sum(count) AS readings FROM write_log WHERE partition = c.partition AND seq > greatest(c.seq, c.seen_seq)) l
  WHERE consumer = '${consumer}')`;

export async function readStatus(db: Sql): Promise<Status> {
  const [counts] = await db.query<Omit<Status, 'services'>>(
    `SELECT (SELECT count(*) FROM known_series) AS series,
       ${backlog('pack')} AS "unpackedReadings",
       ${backlog('alerts')} AS "unevaluatedReadings",
       (SELECT count(*) FROM runs WHERE finished_at IS NULL) AS "activeRuns",
       (SELECT count(*) FROM alerts WHERE state IN ('pending', 'firing')) AS "openAlerts",
       (SELECT count(*) FROM outbox) + (SELECT count(*) FROM deliveries WHERE state = 'pending')
         + (SELECT count(*) FROM recipients WHERE has_news AND due_at IS NOT NULL) AS "pendingDeliveries",
       (SELECT count(*) FROM deliveries WHERE state = 'failed' AND topic <> '') AS "failedDeliveries"`,
  );
  return { ...counts, services: await liveServices(db) };
}

/** How long the oldest reading, piece of news or message has been waiting for us, not for a receiver. */
export async function alertingLagMs(db: Pick<Sql, 'query'>): Promise<number> {
  const [{ lagMs }] = await db.query<{ lagMs: number }>(
    `SELECT coalesce(now_ms() - least(
       (SELECT min(l.received_at) FROM log_cursors c, LATERAL (
          SELECT received_at FROM write_log WHERE partition = c.partition AND seq > greatest(c.seq, c.seen_seq)
          ORDER BY seq LIMIT 1) l WHERE consumer = 'alerts'),
       (SELECT at FROM outbox ORDER BY id LIMIT 1),
       (SELECT min(due_at) FROM recipients WHERE due_at IS NOT NULL),
       (SELECT min(next_attempt_at) FROM deliveries WHERE lane = 'web'),
       (SELECT min(next_attempt_at) FROM deliveries WHERE lane = 'mail')), 0) AS "lagMs"`,
  );
  return lagMs;
}
