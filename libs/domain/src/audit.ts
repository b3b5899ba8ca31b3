import { z } from 'zod';

export const auditEntrySchema = z.object({
  id: z.int(),
  at: z.int(),
  who: z.string().describe("A person's or a token's name"),
  accountId: z.int().nullable().describe('Null for a token'),
  address: z.string(),
  action: z.string(),
  request: z.string().describe('The method and path'),
  details: z.string().describe('What was sent, with … for any value that might be a secret'),
  status: z.int().nullable().describe('Of the answer. Null while under way, or if cut short'),
  madeId: z.int().nullable().describe('The id of what was created'),
});
export type AuditEntry = z.output<typeof auditEntrySchema>;
