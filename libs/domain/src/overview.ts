import { z } from 'zod';
import { alertSchema } from './alerts.js';

const groupSchema = z.object({
  total: z.int(),
  alerts: z.array(alertSchema).describe('The worst 50: by severity, unanswered first, then newest'),
});

export const overviewSchema = z.object({
  open: z.object({
    events: groupSchema,
    faults: groupSchema,
    silent: groupSchema,
    pending: groupSchema,
  }),
  week: z.object({
    events: z.int(),
    faults: z.int(),
    held: z.int().describe('Glitches, which nobody was told of'),
  }),
  hasSeries: z.boolean().describe("Apart from the dashboard's own"),
  hasRules: z.boolean(),
  hasSilenceRules: z.boolean().describe('Without one, no source is reported silent'),
  hasSubscriptions: z.boolean(),
});
export type Overview = z.output<typeof overviewSchema>;
