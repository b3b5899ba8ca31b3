// A run as its owner sees it: created, watched, cancelled, read.
import { serialize } from 'node:v8';
import type { Run, RunQuery, RunRequest } from '#domain';
import type { FreshSpan } from '../blocks/fresh.js';
import { CURRENT_GENERATIONS } from '../blocks/generation.js';
import type { Sql } from '../sql.js';

const RUN = `
  id, request ->> 'kind' AS kind, state, automatic, schedule_id AS "scheduleId", request,
  json_build_object('stage', stage, 'stages', stages, 'shards', shards, 'shardsDone',
    CASE WHEN state = 'done' THEN shards ELSE (
      SELECT count(*) FROM run_shards s WHERE run_id = r.id AND s.stage = r.stage AND output IS NOT NULL
    ) END) AS progress,
  summary, error, created_at AS "createdAt", finished_at AS "finishedAt"`;

export interface ActiveRun {
  id: number;
  state: 'queued' | 'running';
  request: RunRequest;
  automatic: boolean;
  scheduleId: number | null;
  generations: number[];
  stage: number;
  shards: number;
}

export const ACTIVE_RUN =
  'r.id, r.state, r.request, r.automatic, r.schedule_id AS "scheduleId", to_json(r.generations) AS generations, r.stage, r.shards';

/** With a `scope`, the run is automatic and covers those series instead of its selection. */
export async function createRun(
  db: Sql,
  request: RunRequest,
  stages: number,
  { scope, scheduleId }: { scope?: FreshSpan[]; scheduleId?: number } = {},
): Promise<ActiveRun> {
  // These generations only hold blocks back from deletion until planning pins the real ones.
  const [run] = await db.query<ActiveRun>(
    `INSERT INTO runs AS r (request, stages, automatic, scope, schedule_id, generations)
     VALUES ($1, $2, $3, $4, $5, ${CURRENT_GENERATIONS}) RETURNING ${ACTIVE_RUN}`,
    [request, stages, scope !== undefined, scope && serialize(scope), scheduleId],
  );
  return run;
}

export async function getRun(db: Sql, id: number): Promise<Run | undefined> {
  return (await db.query<Run>(`SELECT ${RUN} FROM runs r WHERE id = $1`, [id]))[0];
}

/** Newest first. */
export function listRuns(
  db: Sql,
  { limit, before = Number.MAX_SAFE_INTEGER, scheduleId, state, automatic }: RunQuery,
): Promise<Run[]> {
  return db.query<Run>(
    `SELECT ${RUN} FROM runs r WHERE id < $1 AND ($3::int4 IS NULL OR schedule_id = $3)
       AND ($4::text IS NULL OR state = $4) AND ($5::bool IS NULL OR automatic = $5) ORDER BY id DESC LIMIT $2`,
    [before, limit, scheduleId, state, automatic],
  );
}

/** Does nothing to a run that has already ended, and returns whether it ended this one. */
export async function endRun(
  db: Sql,
  id: number,
  end:
    | { state: 'done'; summary: object; firstPage?: Buffer }
    | { state: 'failed'; error: string }
    | { state: 'cancelled' },
): Promise<boolean> {
  const ended = await db.query(
    `WITH ended AS (
       UPDATE runs SET state = $2, summary = $3, error = $4, finished_at = now_ms(), scope = NULL,
         stage = CASE WHEN $2 = 'done' THEN stages ELSE stage END
       WHERE id = $1 AND finished_at IS NULL RETURNING id
     ), cleared AS (DELETE FROM run_shards WHERE run_id = (SELECT id FROM ended)),
     paged AS (INSERT INTO run_rows SELECT id, 0, $5 FROM ended WHERE $5::bytea IS NOT NULL)
     SELECT pg_notify('run_finished', id::text) FROM ended`,
    [
      id,
      end.state,
      'summary' in end ? end.summary : null,
      'error' in end ? end.error : null,
      'firstPage' in end ? end.firstPage : null,
    ],
  );
  return ended.length > 0;
}

export async function deleteRun(db: Sql, id: number): Promise<boolean> {
  return (await db.query('DELETE FROM runs WHERE id = $1 RETURNING id', [id])).length > 0;
}
