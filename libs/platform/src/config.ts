import { z } from 'zod';
import { DEFAULT_PORT, DEFAULT_SOURCE_TAGS, durationSchema } from '#domain';

const commaList = z.string().transform((text) =>
  text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean),
);

const port = z.coerce.number().int().min(1).max(65535);

const environmentSchema = z.object({
  DATABASE_URL: z.url({ protocol: /^postgres(ql)?$/, error: 'must be a postgres:// URL' }),
  REDIS_URL: z.url({ protocol: /^rediss?$/, error: 'must be a redis:// URL' }),
  STILLWELL_HOST: z.string().default('127.0.0.1'),
  STILLWELL_PORT: port.default(DEFAULT_PORT),
  STILLWELL_TELNET_PORT: port.optional(),
  // Not STILLWELL_HOST: opening the HTTP port must not also open one that has no authentication.
  STILLWELL_TELNET_HOST: z.string().default('127.0.0.1'),
  STILLWELL_PUBLIC_URL: z.url({ protocol: /^https?$/ }).optional(),
  STILLWELL_TOKEN: z.string().optional(),
  STILLWELL_WEBHOOK_ALLOW: commaList.default([]),
  STILLWELL_SMTP_URL: z.url({ protocol: /^smtps?$/, error: 'must be an smtp:// URL' }).optional(),
  STILLWELL_SMTP_FROM: z.string().default('Stillwell <stillwell@localhost>'),
  STILLWELL_HEARTBEAT_URL: z.url({ protocol: /^https?$/ }).optional(),
  STILLWELL_HEARTBEAT_EVERY: durationSchema.default('1m'),
  STILLWELL_FARO_URL: z.url({ protocol: /^https?$/ }).optional(),
  STILLWELL_TRUSTED_PROXIES: commaList.default([]),
  STILLWELL_SOURCE_TAGS: commaList.default(DEFAULT_SOURCE_TAGS),
  STILLWELL_AUTO_RANK: z.stringbool().default(true),
  STILLWELL_KEEP_HISTORY: durationSchema.default('365d'),
  STILLWELL_LOG_LEVEL: z.enum(['debug', 'info', 'warn', 'error']).default('info'),
});

/** The settings of every service, read from the environment once. */
export class Config {
  readonly env: z.output<typeof environmentSchema>;

  constructor(environment: NodeJS.ProcessEnv) {
    // Compose passes an unset variable as empty text.
    const given = Object.entries(environment).filter(([, value]) => value);
    const parsed = environmentSchema.safeParse(Object.fromEntries(given));
    if (!parsed.success) {
      throw new Error(
        parsed.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('; '),
      );
    }
    this.env = parsed.data;
  }

  /** Where links in messages point. */
  get publicUrl(): string {
    const url = this.env.STILLWELL_PUBLIC_URL ?? `http://127.0.0.1:${this.env.STILLWELL_PORT}`;
    return url.replace(/\/$/, '');
  }
}
