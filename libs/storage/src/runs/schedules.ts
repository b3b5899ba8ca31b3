// Postgres holds each schedule and when it is next due. The queue only keeps time.
import {
  InputError,
  type RunRequest,
  SCHEDULE_LIMITS,
  type Schedule,
  type ScheduleRequest,
  nextDue,
} from '#domain';
import type { Sql } from '../sql.js';
import { type ActiveRun, createRun } from './runs.js';

const IS_BUSY = 'EXISTS (SELECT FROM runs WHERE schedule_id = s.id AND finished_at IS NULL)';

const SCHEDULE = `
  SELECT id, definition, next_at AS "nextAt", created_at AS "createdAt", (
    SELECT json_build_object('id', id, 'state', state, 'error', error, 'createdAt', created_at)
    FROM runs WHERE schedule_id = s.id ORDER BY id DESC LIMIT 1) AS "lastRun"
  FROM schedules s`;

type Row = Omit<Schedule, keyof ScheduleRequest> & { definition: ScheduleRequest };
const show = ({ id, definition, ...rest }: Row): Schedule => ({ id, ...definition, ...rest });

function firstDue(schedule: ScheduleRequest): number | null {
  const now = Date.now();
  if (schedule.paused) return null;
  return schedule.every === undefined ? nextDue(schedule, now, now) : now;
}

/** Returns its id. */
export async function createSchedule(db: Sql, schedule: ScheduleRequest): Promise<number> {
  const [created] = await db.query<{ id: number }>(
    `INSERT INTO schedules (definition, next_at) SELECT $1, $2 WHERE (SELECT count(*) FROM schedules) < $3 RETURNING id`,
    [schedule, firstDue(schedule), SCHEDULE_LIMITS.schedules],
  );
  if (created) return created.id;
  throw new InputError(
    `There are already ${SCHEDULE_LIMITS.schedules} schedules, which is the limit`,
    'conflict',
  );
}

/** It starts afresh, as a new one would. */
export async function replaceSchedule(
  db: Sql,
  id: number,
  schedule: ScheduleRequest,
): Promise<void> {
  await db.query(
    'UPDATE schedules SET definition = $2, next_at = $3, revision = revision + 1 WHERE id = $1',
    [id, schedule, firstDue(schedule)],
  );
}

export async function getSchedule(db: Sql, id: number): Promise<Schedule | undefined> {
  return (await db.query<Row>(`${SCHEDULE} WHERE id = $1`, [id])).map(show)[0];
}

export async function listSchedules(db: Sql): Promise<Schedule[]> {
  return (await db.query<Row>(`${SCHEDULE} ORDER BY id`)).map(show);
}

export async function deleteSchedule(db: Sql, id: number): Promise<boolean> {
  return (await db.query('DELETE FROM schedules WHERE id = $1 RETURNING id', [id])).length > 0;
}

export interface LiveSchedule {
  id: number;
  revision: number;
  timing: Pick<ScheduleRequest, 'every' | 'cron' | 'timezone'>;
  nextAt: number;
  isBusy: boolean;
}

/** Those that are not paused. */
export function liveSchedules(db: Sql): Promise<LiveSchedule[]> {
  return db.query<LiveSchedule>(
    `SELECT id, revision, definition - 'run' AS timing, next_at AS "nextAt", ${IS_BUSY} AS "isBusy"
     FROM schedules s WHERE next_at IS NOT NULL`,
  );
}

/** Holds the schedule, if it is due by `now`, until the transaction ends. */
export async function claimDueSchedule(
  tx: Sql,
  id: number,
  now: number,
): Promise<{ schedule: ScheduleRequest; dueAt: number } | undefined> {
  const [due] = await tx.query<{ schedule: ScheduleRequest; dueAt: number }>(
    'SELECT definition AS schedule, next_at AS "dueAt" FROM schedules WHERE id = $1 AND next_at <= $2 FOR NO KEY UPDATE',
    [id, now],
  );
  return due;
}

export async function advanceSchedule(tx: Sql, id: number, nextAt: number): Promise<void> {
  await tx.query('UPDATE schedules SET next_at = $2 WHERE id = $1', [id, nextAt]);
}

/** Undefined while another of the schedule's runs is under way. Deletes its oldest runs to make room. */
export async function createScheduledRun(
  tx: Sql,
  scheduleId: number,
  request: RunRequest,
  stages: number,
): Promise<ActiveRun | undefined> {
  // The look must be a statement of its own, to see a run made while this waited for the lock.
  await tx.query('SELECT FROM schedules WHERE id = $1 FOR NO KEY UPDATE', [scheduleId]);
  const [idle] = await tx.query<{ keep: number }>(
    `SELECT definition -> 'keep' AS keep FROM schedules s WHERE id = $1 AND NOT ${IS_BUSY}`,
    [scheduleId],
  );
  if (!idle) return undefined;
  await tx.query(
    'DELETE FROM runs WHERE id IN (SELECT id FROM runs WHERE schedule_id = $1 ORDER BY id DESC OFFSET $2)',
    [scheduleId, idle.keep],
  );
  return createRun(tx, request, stages, { scheduleId });
}
