import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { analysisFor } from '#analyses';
import { SECOND, durationMs, nextDue, scheduledRequest } from '#domain';
import { Background, Queues, queueRun } from '#platform';
import {
  Database,
  type LiveSchedule,
  advanceSchedule,
  claimDueSchedule,
  createScheduledRun,
  liveSchedules,
} from '#storage';

/** Clocks differ, so a tick may come this early, or this late. */
const LEEWAY_MS = SECOND / 2;
const TICK = { removeOnComplete: true, removeOnFail: true };

const keyOf = ({ id, revision }: LiveSchedule) => `schedule-${id}-${revision}`;

/** Keeps a BullMQ job scheduler for each schedule in Postgres, and starts the runs that they call for. */
@Injectable()
export class Scheduler implements OnApplicationBootstrap {
  constructor(
    private readonly db: Database,
    private readonly queues: Queues,
    private readonly background: Background,
  ) {}

  onApplicationBootstrap(): void {
    this.background.every('Reconciling schedules', 2 * SECOND, () => this.reconcile());
  }

  /** A tick that comes twice, or while the last run is under way, starts nothing. */
  async tick(id: number): Promise<string> {
    const run = await this.db.transaction(async (tx) => {
      const now = Date.now();
      const due = await claimDueSchedule(tx, id, now + LEEWAY_MS);
      if (!due) return undefined;
      const { schedule, dueAt } = due;
      const isOnTime = nextDue(schedule, dueAt, dueAt) > now;
      const request = scheduledRequest(schedule, dueAt, isOnTime ? dueAt : now);
      const created = await createScheduledRun(tx, id, request, analysisFor(request).stages.length);
      if (created) await advanceSchedule(tx, id, nextDue(schedule, Math.max(now, dueAt), dueAt));
      return created;
    });
    if (run) await queueRun(this.queues, run);
    return run ? 'started' : 'nothing-to-do';
  }

  private async reconcile(): Promise<void> {
    const queue = this.queues.queue('reduce');
    // The queue is read first, so that what another worker adds meanwhile is not taken for stale.
    const stale = new Set((await queue.getJobSchedulers()).map(({ key }) => key));
    const schedules = await liveSchedules(this.db);
    const now = Date.now();
    for (const schedule of schedules) {
      if (stale.delete(keyOf(schedule))) continue;
      const { id, timing, nextAt } = schedule;
      const repeat = timing.every
        ? { every: durationMs(timing.every), startDate: nextDue(timing, now, nextAt) }
        : { pattern: timing.cron, tz: timing.timezone };
      await queue.upsertJobScheduler(keyOf(schedule), repeat, {
        name: 'tick',
        data: { scheduleId: id },
        opts: TICK,
      });
    }
    for (const key of stale) await queue.removeJobScheduler(key);

    // These missed a tick: they are new, or were busy, or Redis was away.
    const overdue = schedules.filter(({ nextAt, isBusy }) => !isBusy && nextAt < now - LEEWAY_MS);
    await this.queues.add(
      'reduce',
      overdue.map(({ id }) => ({
        name: 'tick',
        data: { scheduleId: id },
        opts: { ...TICK, jobId: `tick-${id}` },
      })),
    );
  }
}
