import { z } from 'zod';
import { textSchema } from './fields.js';
import { severitySchema } from './rules.js';
import type { Scope } from './tokens.js';
import { weeklySchema, zoneNameSchema } from './weekly.js';

const roleSchema = z.enum(['viewer', 'operator', 'admin']);
export type Role = z.output<typeof roleSchema>;

export const ROLE_SCOPES: Record<Role, Scope[]> = {
  viewer: ['read'],
  operator: ['read', 'write', 'operate'],
  admin: ['admin'],
};

const nameSchema = textSchema.trim().min(1).max(254);
const passwordSchema = textSchema.min(10, 'must have at least 10 characters');

const quietHoursSchema = weeklySchema.extend({
  except: z
    .array(severitySchema)
    .default(['critical'])
    .describe('The severities that are sent all the same'),
});
export type QuietHours = z.output<typeof quietHoursSchema>;

export const accountRequestSchema = z.strictObject({
  name: nameSchema,
  role: roleSchema,
  password: passwordSchema.optional().describe('By default one is made, and shown once'),
  timezone: zoneNameSchema.optional(),
});
export type AccountRequest = z.output<typeof accountRequestSchema>;

const preferenceFields = {
  timezone: zoneNameSchema,
  quietHours: quietHoursSchema.nullable(),
  password: passwordSchema,
};

export const accountChangeSchema = z
  .strictObject({ role: roleSchema, ...preferenceFields })
  .partial();
export type AccountChange = z.output<typeof accountChangeSchema>;

export const ownChangeSchema = z
  .strictObject({ ...preferenceFields, currentPassword: textSchema })
  .partial()
  .refine((change) => !change.password || change.currentPassword, {
    path: ['currentPassword'],
    error: 'is needed to change the password',
  });
export type OwnChange = z.output<typeof ownChangeSchema>;

export const accountSchema = z.object({
  id: z.int(),
  name: z.string(),
  role: roleSchema,
  timezone: z.string().nullable(),
  quietHours: quietHoursSchema.nullable(),
  createdAt: z.int(),
  password: z.string().optional().describe('Shown only when it was made for you'),
});
export type Account = z.output<typeof accountSchema>;

export const signInSchema = z.strictObject({ name: nameSchema, password: textSchema });
export type SignIn = z.output<typeof signInSchema>;

export const sessionSchema = z.object({
  token: z.string(),
  expiresAt: z.int(),
  account: accountSchema,
});
export type Session = z.output<typeof sessionSchema>;
