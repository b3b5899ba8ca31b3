import { z } from 'zod';
import { textSchema } from './fields.js';
import { severitySchema } from './rules.js';
import { type Scope, scopeSchema } from './tokens.js';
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
  .partial();
export type OwnChange = z.output<typeof ownChangeSchema>;

export const accountSchema = z.object({
  id: z.int(),
  name: z.string(),
  role: roleSchema,
  timezone: z.string().nullable(),
  quietHours: quietHoursSchema.nullable(),
  createdAt: z.int(),
  hasPassword: z.boolean(),
  password: z.string().optional().describe('Shown only when it was made for you'),
});
export type Account = z.output<typeof accountSchema>;

export const signInSchema = z
  .strictObject({
    name: nameSchema,
    password: textSchema,
    code: textSchema.describe('From a sign-in link, in place of a name and password'),
    token: textSchema.describe('One that may read, for the dashboard to act with'),
  })
  .partial()
  .refine(
    (proof) => ['name,password', 'code', 'token'].includes(Object.keys(proof).join()),
    'needs name and password, or code, or token',
  );
export type SignIn = z.output<typeof signInSchema>;

export const sessionSchema = z.object({
  token: z.string().optional().describe('Left out for the dashboard'),
  expiresAt: z.int(),
  account: accountSchema.nullable(),
});
export type Session = z.output<typeof sessionSchema>;

export const currentSessionSchema = z.object({
  caller: z
    .object({ name: z.string(), scopes: z.array(scopeSchema), account: accountSchema.nullable() })
    .nullable(),
});
export type CurrentSession = z.output<typeof currentSessionSchema>;

export const signInLinkRequestSchema = z
  .strictObject({
    name: nameSchema.optional().describe('By default the first admin, who is created if need be'),
  })
  .prefault({});
export type SignInLinkRequest = z.output<typeof signInLinkRequestSchema>;

export const signInLinkSchema = z.object({ url: z.string(), expiresAt: z.int() });
export type SignInLink = z.output<typeof signInLinkSchema>;
