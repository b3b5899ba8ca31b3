import { once } from 'node:events';
import { Queue } from 'bullmq';
import { QUEUE_NAMES } from '#domain';
import { PREFIX, connectRedis } from './redis.js';

/** Removes every job of ours, and no other key. What is still wanted is queued again from Postgres. */
export async function eraseQueues(url: string): Promise<void> {
  const connection = connectRedis(url, 'producer');
  try {
    await once(connection, 'ready');
    for (const name of QUEUE_NAMES)
      await new Queue(name, { connection, prefix: PREFIX }).obliterate({ force: true });
  } finally {
    connection.disconnect();
  }
}
