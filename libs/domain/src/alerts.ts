import { z } from 'zod';
import { type Episode, alertStateSchema, episodeSchema, verdictSchema } from './episodes.js';
import { idSchema, pageSchema, tagParam, tagsSchema, textSchema } from './fields.js';
import type { SeriesName } from './series.js';
import type { Coordinates } from './sources.js';

/** A rule's verdicts, and `finding` for what a run found. */
export const alertVerdictSchema = z.enum([...verdictSchema.options, 'finding']);
export type AlertVerdict = z.output<typeof alertVerdictSchema>;

const answerSchema = z.object({ by: z.string(), at: z.int(), comment: z.string().optional() });
export type Answer = z.output<typeof answerSchema>;

const approachSchema = z.object({
  causeId: z.int().describe('The alert upstream'),
  upstream: tagsSchema,
  earliest: z.int().describe('When 5% of the rise will have arrived'),
  latest: z.int().describe('When 95% of it will have'),
  peak: z.number().describe('From what has passed upstream so far'),
  peakAt: z.int(),
  peakIfItLasts: z.number().nullable().describe('Null once the event upstream has ended'),
  revision: z.int().describe('Rises each time the expected rise has doubled'),
  announcedRise: z.number().describe('The expected rise as of that revision'),
});
export type Approach = z.output<typeof approachSchema>;

export const alertSchema = z.object({
  id: z.int(),
  ruleId: z.int().nullable().describe('Null for a finding'),
  rule: z.string(),
  metric: z.string(),
  tags: tagsSchema,
  ...episodeSchema.shape,
  verdict: alertVerdictSchema.nullable().describe('Null while pending'),
  runId: z.int().optional().describe('For a finding, the run that found it'),
  approaching: approachSchema.optional().describe('Set on a warning of an event upstream'),
  acknowledged: answerSchema.nullable(),
  overruled: answerSchema.extend({ verdict: verdictSchema }).nullable(),
});
export type Alert = z.output<typeof alertSchema>;

/** An alert as its rule sees it, before anyone has answered it. */
export type RuleAlert = Episode & SeriesName & { ruleId: number; rule: string };

export const alertQuerySchema = pageSchema.extend({
  state: alertStateSchema.optional(),
  verdict: alertVerdictSchema.optional().describe('Findings are listed only when asked for'),
  ruleId: idSchema.optional(),
  isOver: z.stringbool().optional().describe('Resolved or suppressed'),
  isSilent: z.stringbool().optional().describe('About readings that stopped arriving'),
  metric: textSchema.optional(),
  tag: tagParam.optional().describe('name=value. Repeat a name for alternatives'),
});
export type AlertQuery = z.output<typeof alertQuerySchema>;

export const acknowledgeRequestSchema = z
  .strictObject({ comment: textSchema.optional() })
  .prefault({});
export type AcknowledgeRequest = z.output<typeof acknowledgeRequestSchema>;

export const overruleRequestSchema = z.strictObject({
  verdict: verdictSchema,
  comment: textSchema.optional(),
});
export type OverruleRequest = z.output<typeof overruleRequestSchema>;

/** An alert with where it happened. `source` is spelled as `sourceOf` spells it. */
export interface PlacedAlert {
  alert: Alert;
  source: string;
  location: Coordinates | null;
}
