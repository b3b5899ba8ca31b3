// A publisher's place in the write log, and its topics.
import { DEFAULT_MAX_BACKLOG, type KafkaTopic, durationMs } from '#domain';
import type { Database } from '../database.js';
import type { Sql } from '../sql.js';
import { reportConnector } from './running.js';

/** A publisher's name in `log_cursors`. */
export const cursorOf = (id: number | '') => `connector-${id}`;

export interface PublisherCursor {
  partition: number;
  seq: number;
}

/** The partitions that have entries to publish. None unless `owner` holds the connector's lease. */
export function cursorsBehind(db: Sql, id: number, owner: string): Promise<PublisherCursor[]> {
  return db.query<PublisherCursor>(
    `SELECT partition, seq FROM log_cursors JOIN log_partitions USING (partition)
     WHERE consumer = $1 AND seq < last_seq
       AND EXISTS (SELECT FROM connectors WHERE id = $2 AND lease_owner = $3 AND NOT paused)`,
    [cursorOf(id), id, owner],
  );
}

/** Needs no fence: whoever calls it has published everything up to `seq`. */
export async function markPublished(
  db: Sql,
  id: number,
  { partition, seq }: PublisherCursor,
): Promise<void> {
  await db.query(
    'UPDATE log_cursors SET seq = greatest(seq, $3) WHERE consumer = $1 AND partition = $2',
    [cursorOf(id), partition, seq],
  );
}

/** Moves a publisher's cursors past the entries that are older than `$2`, and counts their readings. */
const PASS_OVER = `
  WITH due AS (
    SELECT c.partition, c.seq AS from_seq, coalesce((
      SELECT seq - 1 FROM write_log
      WHERE partition = c.partition AND seq > c.seq AND received_at > (SELECT now_ms() - $2) ORDER BY seq LIMIT 1
    ), last_seq) AS to_seq
    FROM log_cursors c JOIN log_partitions USING (partition) WHERE consumer = $1
  ), moved AS (
    UPDATE log_cursors c SET seq = to_seq FROM due
    WHERE (c.consumer, c.partition, c.seq) = ($1, due.partition, from_seq) AND to_seq > from_seq RETURNING due.*
  )
  SELECT coalesce(sum((
    SELECT sum(count) FROM write_log WHERE partition = moved.partition AND seq > from_seq AND seq <= to_seq
  )), 0)::int8 AS skipped FROM moved`;

/** A publisher that never catches up would keep the log until the disk was full. Gives what to warn of. */
export async function limitBacklogs(db: Database): Promise<string[]> {
  const publishers = await db.query<{ id: number; name: string; maxBacklog: string }>(
    `SELECT id, name, coalesce(settings ->> 'maxBacklog', $1) AS "maxBacklog"
     FROM connectors WHERE type = 'kafka-out'`,
    [DEFAULT_MAX_BACKLOG],
  );
  const warnings: string[] = [];
  for (const { id, name, maxBacklog } of publishers) {
    await db.transaction(async (tx) => {
      const [{ skipped }] = await tx.query<{ skipped: number }>(PASS_OVER, [
        cursorOf(id),
        durationMs(maxBacklog),
      ]);
      if (skipped === 0) return;
      const error = `Readings that had waited over ${maxBacklog} were passed over. They are stored, but not published`;
      await reportConnector(tx, id, { stored: 0, skipped, error });
      warnings.push(`Connector ${name}: ${error}`);
    });
  }
  return warnings;
}

/** The metric's topic: the one that it has, or else the first of `wishes` that collides with no other. */
export async function claimTopic(
  db: Sql,
  prefix: string,
  metric: string,
  wishes: Iterable<string>,
): Promise<string> {
  for (const wish of wishes) {
    await db.query('INSERT INTO kafka_topics VALUES ($1, $2, $3) ON CONFLICT DO NOTHING', [
      prefix,
      metric,
      wish,
    ]);
    const [own] = await db.query<{ topic: string }>(
      'SELECT topic FROM kafka_topics WHERE prefix = $1 AND metric = $2',
      [prefix, metric],
    );
    if (own) return own.topic;
  }
  throw new Error('No name is free for a topic');
}

export function listTopics(db: Sql, prefix: string): Promise<KafkaTopic[]> {
  return db.query<KafkaTopic>(
    'SELECT metric, topic FROM kafka_topics WHERE prefix = $1 ORDER BY metric',
    [prefix],
  );
}
