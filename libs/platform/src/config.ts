import { z } from 'zod';
import { DEFAULT_PORT, DEFAULT_SOURCE_TAGS, durationSchema, localUrl } from '#domain';

const commaList = z.string().transform((text) =>
  text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean),
);

const port = z.coerce.number().int().min(1).max(65535);
const webUrl = z.url({ protocol: /^https?$/, error: 'must be an http:// or https:// URL' });

/** `npm run reference` prints the descriptions. `unset` says what holds without a plain default. */
export const environmentSchema = z.object({
  DATABASE_URL: z.url({ protocol: /^postgres(ql)?$/, error: 'must be a postgres:// URL' }).meta({
    description: 'The `postgres://` URL of a database that Stillwell has to itself',
    unset: '`up` runs a private server',
  }),
  REDIS_URL: z.url({ protocol: /^rediss?$/, error: 'must be a redis:// URL' }).meta({
    description:
      'A `redis://` or `rediss://` URL. For a Redis Cluster add `?cluster`, or `?cluster=b:6379,c:6379` to name more nodes',
    unset: '`up` runs a private server',
  }),
  STILLWELL_HOST: z
    .string()
    .default('127.0.0.1')
    .describe('The address to listen on. It is plain HTTP, so put a TLS proxy before any other'),
  STILLWELL_PORT: port.default(DEFAULT_PORT).describe('The port to listen on'),
  STILLWELL_TELNET_PORT: port
    .optional()
    .describe(
      "A port for [OpenTSDB's telnet protocol](agents.md#telnet), which has no authentication",
    ),
  // Not STILLWELL_HOST: opening the HTTP port must not also open one that has no authentication.
  STILLWELL_TELNET_HOST: z.string().default('127.0.0.1').describe('The address for that port'),
  STILLWELL_PUBLIC_URL: webUrl.optional().meta({
    description: 'Where sign-in links, and the links in messages, point',
    unset: 'The address and port above',
  }),
  STILLWELL_TOKEN: z
    .string()
    .optional()
    .meta({ description: 'The first admin token', unset: '`up` and Compose generate one' }),
  STILLWELL_WEBHOOK_ALLOW: commaList
    .default([])
    .describe('Private hosts or CIDR ranges that webhooks and other channels may reach'),
  STILLWELL_SMTP_URL: z
    .url({ protocol: /^smtps?$/, error: 'must be an smtp:// URL' })
    .optional()
    .describe("The mail server's `smtp://` or `smtps://` URL, with any user and password"),
  STILLWELL_SMTP_FROM: z
    .string()
    .default('Stillwell <stillwell@localhost>')
    .describe('The sender of email'),
  STILLWELL_HEARTBEAT_URL: webUrl
    .optional()
    .describe(
      'An outside monitor to [call while all is well](../operating.md#when-stillwell-itself-is-down)',
    ),
  STILLWELL_HEARTBEAT_EVERY: durationSchema.default('1m').describe('How often to call it'),
  STILLWELL_ALIVE_FILE: z
    .string()
    .optional()
    .describe('A file that a service rewrites whenever it has reported in, for health checks'),
  STILLWELL_FARO_URL: webUrl.optional().meta({
    description: "A Faro collector for the dashboard's own errors and timings",
    unset: 'Stillwell itself',
  }),
  STILLWELL_TRUSTED_PROXIES: commaList
    .default([])
    .describe('Addresses or CIDR ranges whose `X-Forwarded-For` rate limits go by'),
  STILLWELL_SOURCE_TAGS: commaList
    .default(DEFAULT_SOURCE_TAGS)
    .describe(
      "Tags that name a series' source. The first present counts. A change holds only for new series",
    ),
  STILLWELL_MAX_SERIES: z.coerce
    .number()
    .int()
    .min(1)
    .default(2_000_000)
    .describe(
      'Past this many series, readings of a new one are refused. Deleted series do not count',
    ),
  STILLWELL_AUTO_RANK: z
    .stringbool()
    .default(true)
    .describe('Whether to rank and classify series as new readings arrive'),
  STILLWELL_KEEP_HISTORY: durationSchema
    .default('365d')
    .describe('How long finished runs and messages are kept. Readings and alerts stay'),
  STILLWELL_LOG_LEVEL: z
    .enum(['debug', 'info', 'warn', 'error'])
    .default('info')
    .describe('`debug`, `info`, `warn` or `error`'),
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
    const { STILLWELL_PUBLIC_URL, STILLWELL_HOST, STILLWELL_PORT } = this.env;
    return (STILLWELL_PUBLIC_URL ?? localUrl(STILLWELL_HOST, STILLWELL_PORT)).replace(/\/$/, '');
  }
}
