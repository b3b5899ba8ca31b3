import { z } from 'zod';
import { tagsSchema } from './fields.js';
import { severitySchema } from './rules.js';

export const verdictSchema = z.enum(['event', 'sensor-fault', 'glitch']);

export const alertStateSchema = z.enum(['pending', 'firing', 'resolved', 'suppressed']);

const checkSchema = z.enum(['sentinel', 'impossible', 'range', 'flat-line', 'erratic', 'drift']);
export type Check = z.output<typeof checkSchema>;

/** What the state machine knows of one series' episode of meeting a rule. */
export const episodeSchema = z.object({
  condition: z.string().describe('For people to read, such as "above 25"'),
  severity: severitySchema,
  check: checkSchema.nullable().describe('For a sensor fault, the check that failed'),
  others: z
    .array(z.object({ metric: z.string(), tags: tagsSchema }))
    .optional()
    .describe('For a silence, the further series that it stands for'),
  state: alertStateSchema,
  verdict: verdictSchema.nullable().describe('Null while pending'),
  verified: z
    .boolean()
    .describe('True for an event that evidence confirmed, rather than its lasting'),
  late: z.boolean().describe('The episode was already over when its readings arrived'),
  reasons: z.array(z.string()),
  value: z.number().describe('The most extreme reading, up to its latest change of state'),
  class: z.string().optional().describe('For a fault rule, the kind of fault'),
  repair: z.string().optional().describe('What the rule says to try for that class'),
  metrics: z.array(z.string()).optional().describe('Those behind the fault, strongest first'),
  crossesAt: z
    .int()
    .optional()
    .describe('For a forecast rule, when the limit was to be crossed, as of the warning'),
  startedAt: z.int(),
  notifiedAt: z.int().nullable(),
  endedAt: z.int().nullable(),
});
export type Episode = z.output<typeof episodeSchema>;
