import { z } from 'zod';
import { textSchema } from './fields.js';

/**
 * `write` sends readings, `read` looks at everything but settings, `operate` answers alerts and
 * edits rules, runs and reviews, and `admin` may do anything.
 */
export const scopeSchema = z.enum(['write', 'read', 'operate', 'admin']);
export type Scope = z.output<typeof scopeSchema>;

export const tokenRequestSchema = z.strictObject({
  name: textSchema,
  scopes: z.array(scopeSchema).min(1),
});
export type TokenRequest = z.output<typeof tokenRequestSchema>;

export const tokenSchema = z.object({
  id: z.int(),
  ...tokenRequestSchema.shape,
  createdAt: z.int(),
  token: z.string().optional().describe('Shown only when the token is created'),
});
export type Token = z.output<typeof tokenSchema>;

/** Who is making a request. */
export interface Caller {
  /** A person's or a token's, to record as the author of a change. */
  name: string;
  scopes: Scope[];
  accountId: number | null;
}
