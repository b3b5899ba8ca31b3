// A publisher's place in the write log, and its topics.
import type { KafkaTopic } from '#domain';
import type { Sql } from '../sql.js';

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
