import { z } from 'zod';

export const statusSchema = z.object({
  series: z.int(),
  unpackedReadings: z.int().describe('Stored and readable, but not yet in blocks'),
  unevaluatedReadings: z.int().describe('Stored, but not yet checked against the rules'),
  activeRuns: z.int(),
  openAlerts: z.int(),
  pendingDeliveries: z.int().describe('Messages on their way, and news gathered for a follow-up'),
  failedDeliveries: z.int().describe('Messages given up on, which can be resent'),
  services: z.record(z.string(), z.int()).describe('Live processes of each service'),
});
export type Status = z.output<typeof statusSchema>;
