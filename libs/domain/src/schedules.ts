// Runs that repeat.
import { CronExpressionParser } from 'cron-parser';
import { z } from 'zod';
import { messageOf } from './errors.js';
import { durationSchema, textSchema } from './fields.js';
import { type RunRequest, runRequestSchema, runSchema } from './runs.js';
import { SECOND, durationMs } from './time.js';
import { zoneNameSchema } from './weekly.js';

export const SCHEDULE_LIMITS = { schedules: 1000, keptRuns: 1000 };

const scheduleFields = {
  name: textSchema.describe('Its findings go by this name, as alerts go by their rule'),
  run: runRequestSchema,
  every: durationSchema
    .refine((text) => durationMs(text) >= SECOND, 'must be at least 1s')
    .optional()
    .describe('The first run starts at once'),
  cron: z
    .string()
    .max(200)
    .regex(
      /^(@\w+|\S+( +\S+){4,5})$/,
      'must have five fields, such as "0 6 * * *", or six with seconds',
    )
    .optional(),
  timezone: zoneNameSchema.default('UTC').describe('For `cron`'),
  window: durationSchema
    .refine((text) => durationMs(text) > 0, 'must be more than 0')
    .optional()
    .describe('Each run covers this much, up to the time that it was due'),
  keep: z.int().min(1).max(SCHEDULE_LIMITS.keptRuns).default(20).describe('Older runs are deleted'),
  paused: z.boolean().default(false),
};

type Timing = { every?: string; cron?: string; timezone: string };

/** The first time after `after` at which a run is due. An interval keeps in step with `dueAt`. */
export function nextDue(
  { every, cron, timezone: tz }: Timing,
  after: number,
  dueAt: number,
): number {
  if (every === undefined)
    return CronExpressionParser.parse(cron!, { currentDate: after, tz }).next().getTime();
  const step = durationMs(every);
  return dueAt + step * Math.max(Math.floor((after - dueAt) / step) + 1, 0);
}

export const scheduleRequestSchema = z
  .strictObject({ ...scheduleFields, name: scheduleFields.name.optional() })
  .superRefine((schedule, context) => {
    const { every, cron, window, run } = schedule;
    const refuse = (field: string, message: string) =>
      context.addIssue({ code: 'custom', path: [field], message });
    if ((every === undefined) === (cron === undefined))
      refuse('every', 'or cron must be given, and not both');
    if (window !== undefined && (run.from !== undefined || run.to !== undefined))
      refuse('window', "cannot be given with the run's from or to");
    if (run.kind === 'train-table') refuse('run', 'cannot be repeated, as its table is not kept');
    if (cron === undefined || context.issues.length > 0) return;
    try {
      nextDue(schedule, 0, 0);
    } catch (error) {
      refuse('cron', `is not valid: ${messageOf(error)}`);
    }
  })
  .transform((schedule) => ({
    ...schedule,
    name: schedule.name ?? `scheduled ${schedule.run.kind}`,
  }));
export type ScheduleRequest = z.output<typeof scheduleRequestSchema>;

export const scheduleSchema = z.object({
  id: z.int(),
  ...scheduleFields,
  run: runSchema.shape.request,
  nextAt: z.int().nullable().describe('When its next run is due. Null while paused'),
  lastRun: runSchema.pick({ id: true, state: true, error: true, createdAt: true }).nullable(),
  createdAt: z.int(),
});
export type Schedule = Omit<z.output<typeof scheduleSchema>, 'run'> & { run: RunRequest };

/** One run that stands for all those due from `firstDue` to `lastDue`, so that a delay leaves no hole. */
export function scheduledRequest(
  { run, window }: ScheduleRequest,
  firstDue: number,
  lastDue: number,
): RunRequest {
  // Nobody is waiting for the rows, so a ranking's findings matter more than its speed.
  const request = run.kind === 'rank' ? { findings: true, ...run } : run;
  return window === undefined
    ? request
    : { ...request, from: firstDue - durationMs(window), to: lastDue };
}
