/** Each queue's jobs by name, with their payloads. A payload names work; Postgres holds the data. */
export interface Jobs {
  pack: { pack: { partition: number } };
  map: { map: { runId: number; stage: number; shard: number } };
  reduce: {
    plan: { runId: number };
    reduce: { runId: number; stage: number };
    tick: { scheduleId: number };
  };
}

export type QueueName = keyof Jobs;

export const QUEUE_NAMES = ['pack', 'map', 'reduce'] as const satisfies QueueName[];
