// What the queues and a run's jobs are doing, for people to watch.
import { z } from 'zod';
import { QUEUE_NAMES } from './jobs.js';
import { SERVICES } from './services.js';

const stepSchema = z.object({
  state: z
    .enum(['waiting', 'running', 'done', 'failed', 'skipped', 'unknown'])
    .describe('Skipped once its run has ended without it. Unknown while Redis has no word of it'),
  startedAt: z
    .int()
    .nullable()
    .describe('Of the latest attempt. Null too once Redis has dropped the job'),
  finishedAt: z.int().nullable(),
  attempts: z.int(),
  error: z.string().nullable().describe('Of the latest attempt that failed'),
});
export type Step = z.output<typeof stepSchema>;

export const runStagesSchema = z.object({
  plan: stepSchema,
  stages: z.array(
    z.object({
      shards: z
        .array(stepSchema)
        .nullable()
        .describe('Null until planned, and once Redis has dropped the stage'),
      reduce: stepSchema,
    }),
  ),
});
export type RunStages = z.output<typeof runStagesSchema>;

const queueNameSchema = z.enum(QUEUE_NAMES);

export const queuesSchema = z.object({
  queues: z
    .array(
      z.object({
        name: queueNameSchema,
        waiting: z.int().describe('For a worker'),
        active: z.int(),
        later: z.int().describe('Waiting for their shards, a retry or a schedule'),
        failed: z.int().describe('Of those that Redis still keeps'),
        lagMs: z.int().describe('The age of the job that is next in line'),
        workers: z.int().describe('Live processes that serve it'),
      }),
    )
    .nullable()
    .describe('Null while Redis is away'),
  failures: z
    .array(
      z.object({
        queue: queueNameSchema,
        jobId: z.string(),
        runId: z.int().nullable(),
        at: z.int(),
        attempts: z.int(),
        error: z.string(),
      }),
    )
    .describe('The latest, newest first'),
  services: z.record(z.enum(SERVICES), z.int()).describe('Live processes of each'),
  alertingLagMs: z
    .int()
    .describe('How long the oldest reading or message has waited for the alerts service'),
});
export type QueuesReport = z.output<typeof queuesSchema>;
