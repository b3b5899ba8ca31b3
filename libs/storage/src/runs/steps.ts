// A run as its workers see it. A job can run twice, so every write checks that it is still wanted.
import { deserialize, serialize } from 'node:v8';
import type { BlockInfo, ModelDraft, Series, SeriesRange, Snapshot } from '#domain';
import type { BinarySelect } from '../binary-rows.js';
import { snapshotAt } from '../blocks/blocks.js';
import type { FreshSpan } from '../blocks/fresh.js';
import { CURRENT_GENERATIONS } from '../blocks/generation.js';
import { loadModel, saveModel } from '../models.js';
import { rejectedOf, reviewsOf } from '../review/lookup.js';
import { seriesByIds } from '../series.js';
import { type Sql, byteaArray } from '../sql.js';
import { ACTIVE_RUN, type ActiveRun } from './runs.js';

/** Work lost in a crash of Postgres is simply done again, so these commits need not wait for the disk. */
const NO_WAIT = `set_config('synchronous_commit', 'off', true) IS NOT NULL`;
const CANCEL_CHECK_MS = 250;

export function activeRuns(db: Sql, olderThanMs: number): Promise<ActiveRun[]> {
  return db.query<ActiveRun>(
    `SELECT ${ACTIVE_RUN} FROM runs r WHERE finished_at IS NULL AND created_at < now_ms() - $1 ORDER BY id`,
    [olderThanMs],
  );
}

/** Returns how many there have now been. */
export async function countSetback(db: Sql, id: number): Promise<number> {
  const [run] = await db.query<{ setbacks: number }>(
    'UPDATE runs SET setbacks = setbacks + 1 WHERE id = $1 RETURNING setbacks',
    [id],
  );
  return run?.setbacks ?? 0;
}

export async function claimPlanning(
  db: Sql,
  id: number,
): Promise<(ActiveRun & { scope?: FreshSpan[] }) | undefined> {
  const [run] = await db.query<ActiveRun & { scope: Buffer | null }>(
    `SELECT ${ACTIVE_RUN}, scope FROM runs r WHERE id = $1 AND state = 'queued'`,
    [id],
  );
  return run && { ...run, scope: run.scope ? (deserialize(run.scope) as FreshSpan[]) : undefined };
}

/**
 * Saves the shards of the stage after `run`'s. Opening the first stage also pins the blocks to read,
 * and waits for the disk: planned again after a crash, it could pin others under a running map job.
 */
export async function openNextStage(
  db: Sql,
  run: ActiveRun,
  inputs: unknown[],
): Promise<ActiveRun | undefined> {
  const [opened] = await db.query<ActiveRun>(
    `WITH r AS (
       UPDATE runs SET state = 'running', shards = cardinality($4::bytea[]), scope = NULL,
         stage = CASE WHEN state = 'queued' THEN 0 ELSE stage + 1 END,
         generations = CASE WHEN state = 'queued' THEN ${CURRENT_GENERATIONS} ELSE generations END
       WHERE id = $1 AND state = $2 AND stage = $3 RETURNING *
     ), saved AS (
       INSERT INTO run_shards (run_id, stage, shard, input)
       SELECT r.id, r.stage, nth - 1, input FROM r, unnest($4::bytea[]) WITH ORDINALITY i(input, nth)
     )
     SELECT ${ACTIVE_RUN} FROM r WHERE CASE WHEN r.stage = 0 THEN true ELSE ${NO_WAIT} END`,
    [run.id, run.state, run.stage, byteaArray(inputs.map((input) => serialize(input)))],
  );
  return opened;
}

export interface ShardKey {
  runId: number;
  stage: number;
  shard: number;
}

/** Undefined when the shard is done or its run has moved on. */
export async function claimShard(
  db: Sql,
  { runId, stage, shard }: ShardKey,
): Promise<{ run: ActiveRun; input: unknown } | undefined> {
  const [row] = await db.query<ActiveRun & { input: Buffer }>(
    `SELECT ${ACTIVE_RUN}, s.input FROM runs r JOIN run_shards s ON s.run_id = r.id AND s.stage = r.stage
     WHERE r.id = $1 AND r.state = 'running' AND r.stage = $2 AND s.shard = $3 AND s.output IS NULL`,
    [runId, stage, shard],
  );
  return row && { run: row, input: deserialize(row.input) };
}

/** False when another attempt got there first, or the run has ended. */
export async function saveShard(
  db: Sql,
  { runId, stage, shard }: ShardKey,
  { output, detail }: { output: unknown; detail?: unknown },
): Promise<boolean> {
  const saved = await db.query(
    `UPDATE run_shards SET output = $4, detail = $5
     WHERE run_id = $1 AND stage = $2 AND shard = $3 AND output IS NULL RETURNING ${NO_WAIT}`,
    [runId, stage, shard, serialize(output), detail === undefined ? null : serialize(detail)],
  );
  return saved.length > 0;
}

/** Undefined when the run has moved on, or some shard has yet to be mapped. */
export async function claimReduce(
  db: Sql,
  id: number,
  stage: number,
): Promise<{ run: ActiveRun; outputs: unknown[] } | undefined> {
  const rows = await db.query<ActiveRun & { output: Buffer | null }>(
    `SELECT ${ACTIVE_RUN}, s.output FROM runs r
     LEFT JOIN run_shards s ON s.run_id = r.id AND s.stage = r.stage AND s.output IS NOT NULL
     WHERE r.id = $1 AND r.state = 'running' AND r.stage = $2 ORDER BY s.shard`,
    [id, stage],
  );
  const outputs = rows.flatMap(({ output }) => (output ? [deserialize(output) as unknown] : []));
  return outputs.length === rows[0]?.shards ? { run: rows[0], outputs } : undefined;
}

const DETAIL: BinarySelect<{ detail: Buffer }> = {
  text: 'SELECT detail FROM run_shards WHERE run_id = $1 AND stage = $2 AND shard = $3',
  columns: { detail: 'bytea' },
};

/** Thrown inside a step whose run was cancelled, or has failed elsewhere. */
export class RunEnded extends Error {}

/** What a run's steps read through. Loading blocks and pausing are also where they notice a cancellation. */
export function stepContext(db: Sql, run: ActiveRun) {
  const snapshot: Snapshot = snapshotAt(db, run.generations);
  let checkedAt = performance.now();
  const startedAt = async () => {
    const [row] = await db.query<{ at: number }>(
      'SELECT created_at AS at FROM runs WHERE id = $1',
      [run.id],
    );
    if (!row) throw new RunEnded();
    return row.at;
  };
  const checkActive = async () => {
    if (performance.now() - checkedAt < CANCEL_CHECK_MS) return;
    const active = await db.query('SELECT FROM runs WHERE id = $1 AND finished_at IS NULL', [
      run.id,
    ]);
    if (active.length === 0) throw new RunEnded();
    checkedAt = performance.now();
  };
  return {
    ...snapshot,
    loadBlocks: (blocks: BlockInfo[]) => checkActive().then(() => snapshot.loadBlocks(blocks)),
    pause: () => checkActive().then(() => snapshot.pause()),
    seriesByIds: (ids: number[]): Promise<Series[]> => seriesByIds(db, ids),
    rejectedOf: async (ranges: SeriesRange[]) => rejectedOf(db, ranges, await startedAt()),
    reviewsOf: async (ranges: SeriesRange[]) => reviewsOf(db, ranges, await startedAt()),
    model: (name: string, version?: number) => loadModel(db, name, version),
    saveModel: (draft: ModelDraft, body: unknown) => saveModel(db, run.id, draft, body),
    async detail<Detail>(stage: number, shard: number): Promise<Detail> {
      const [row] = await db.copy(DETAIL, [run.id, stage, shard]);
      if (!row) throw new RunEnded();
      return deserialize(row.detail) as Detail;
    },
  };
}
