// Standing links to brokers and web pages, which an admin sets up.
import { z } from 'zod';
import { durationSchema, textSchema } from './fields.js';
import { selectionSchema } from './selection.js';
import { zoneNameSchema } from './weekly.js';

export const CONNECTOR_LIMITS = {
  connectors: 100,
  topics: 100,
  messageBytes: 2 ** 20,
  seriesPerMessage: 10_000,
  /** Of one web app, apart from the standard measurements. */
  browserMetrics: 200,
  readingsPerReport: 1000,
  reportsPerSenderMinute: 600,
  reportsPerAppMinute: 6000,
} as const;

/** Written, kept apart, and never shown again. */
export const CONNECTOR_SECRETS = ['password', 'privateKey'] as const;

const pemSchema = z
  .string()
  .max(100_000)
  .regex(/^[^\0]*-----BEGIN [^\0]*$/, 'must be PEM text');

const loginFields = {
  username: textSchema.optional(),
  password: z
    .string()
    .min(1)
    .max(8192)
    .regex(/^[^\0]*$/, 'must not hold NUL')
    .optional()
    .describe('Never shown'),
  ca: pemSchema.optional().describe("Certificates to trust in place of the system's"),
  cert: pemSchema.optional().describe('Our own certificate, for a broker that asks for one'),
  privateKey: pemSchema.optional().describe('The key of cert. Never shown'),
};

const payloadOptionsSchema = z.object({
  metric: textSchema
    .optional()
    .describe('The metric of a bare number, and the prefix of JSON fields'),
  tags: z.record(textSchema, textSchema).optional().describe('Added to every series'),
  metricKey: textSchema.optional().describe('The JSON field that names the metric'),
  tagKeys: z.array(textSchema).max(32).optional().describe('The JSON fields that are tags'),
  timeKey: textSchema.optional().describe('The JSON field that holds the time'),
  timezone: zoneNameSchema.optional().describe('Of JSON times that have no offset'),
  precision: z.enum(['ns', 'us', 'ms', 's']).optional().describe("Of Influx lines' times"),
  useArrivalTime: z.boolean().optional().describe("Ignore the payloads' own times"),
});
export type PayloadOptions = z.output<typeof payloadOptionsSchema>;

/** The name in a template's level such as `{station}`. */
export const placeholderIn = (level: string) => /^\{([^{}]+)\}$/.exec(level)?.[1];

const templateSchema = textSchema.superRefine((template, context) => {
  const levels = template.split('/');
  const names = levels.map(placeholderIn).filter(Boolean);
  const isWhole = (level: string, i: number) =>
    !/[{}+#]/.test(level) ||
    level === '+' ||
    placeholderIn(level) ||
    (level === '#' && i === levels.length - 1);
  if (!levels.every(isWhole))
    context.addIssue('each {name} or + must be a whole level, and # the last');
  if (new Set(names).size < names.length) context.addIssue('has the same {name} twice');
  if (levels[0] === '$share')
    context.addIssue('needs no $share, as one process subscribes at a time');
});

const mqttSchema = z.strictObject({
  type: z.literal('mqtt'),
  name: textSchema,
  url: textSchema
    .refine(
      (url) => /^(mqtts?|wss?):\/\/[^/:]/.test(url) && URL.canParse(url),
      'must be an mqtt://, mqtts://, ws:// or wss:// URL',
    )
    .regex(/^[^@?]*$/, 'must have no login or query. Give username and password apart.'),
  topics: z
    .array(templateSchema)
    .min(1)
    .max(CONNECTOR_LIMITS.topics)
    .describe('Such as sensors/{station}/{metric}. Any {name} but {metric} becomes a tag'),
  clientId: textSchema.optional().describe('Names our session at the broker'),
  ...loginFields,
  ...payloadOptionsSchema.shape,
});

const kafkaFields = {
  name: textSchema,
  brokers: z
    .array(z.string().regex(/^[\w.-]{1,253}:\d{1,5}$/, 'must read host:port'))
    .min(1)
    .max(20),
  tls: z.boolean().optional().describe('Implied by ca or cert'),
  mechanism: z
    .enum(['plain', 'scram-sha-256', 'scram-sha-512'])
    .optional()
    .describe('Of SASL; plain by default'),
  ...loginFields,
};

const kafkaInSchema = z.strictObject({
  type: z.literal('kafka-in'),
  ...kafkaFields,
  topics: z
    .array(z.string().regex(/^(?!\.\.?$)[\w.-]{1,249}$/, 'must be the name of a Kafka topic'))
    .min(1)
    .max(CONNECTOR_LIMITS.topics),
  group: textSchema.optional().describe('The consumer group'),
  ...payloadOptionsSchema.shape,
});

/** As long as Kafka itself keeps a record, unless told otherwise. */
export const DEFAULT_MAX_BACKLOG = '7d';

const kafkaOutSchema = z.strictObject({
  type: z.literal('kafka-out'),
  ...kafkaFields,
  prefix: z
    .string()
    .regex(
      /^(?!__)[\w.-]{1,100}$/,
      'must be up to 100 letters, digits, dots, dashes or underscores',
    )
    .optional()
    .describe("Goes before each topic's name"),
  select: selectionSchema.optional().describe('The series to publish; all by default'),
  maxBacklog: durationSchema
    .optional()
    .describe(`How long a reading may wait to be published; ${DEFAULT_MAX_BACKLOG} by default`),
});

const faroSchema = z.strictObject({
  type: z.literal('faro'),
  name: textSchema.describe('Becomes the tag app'),
  origins: z
    .array(
      z
        .url({ protocol: /^https?$/, error: 'must be such as https://example.org' })
        .pipe(textSchema),
    )
    .min(1)
    .max(100)
    .optional()
    .describe('The sites whose pages may use the key; any by default'),
});

export const connectorRequestSchema = z.discriminatedUnion(
  'type',
  [mqttSchema, kafkaInSchema, kafkaOutSchema, faroSchema],
  'must be mqtt, kafka-in, kafka-out or faro',
);
export type ConnectorRequest = z.output<typeof connectorRequestSchema>;
export type ConnectorType = ConnectorRequest['type'];
export type ConnectorOf<Type extends ConnectorType> = Extract<ConnectorRequest, { type: Type }>;

const connectorStatusSchema = z.object({
  connected: z.boolean(),
  stored: z.int().describe('Messages stored or, for kafka-out, published'),
  skipped: z
    .int()
    .describe(
      'Messages of which nothing could be stored or, for kafka-out, readings that waited too long',
    ),
  lastStoredAt: z.int().nullable(),
  lastError: z.string().nullable().describe('Stays after a recovery: see lastErrorAt'),
  lastErrorAt: z.int().nullable(),
  backlog: z.int().nullable().describe('For kafka-out, the readings not yet looked at'),
});

const shownFields = {
  id: z.int(),
  paused: z.boolean(),
  createdAt: z.int(),
  secrets: z.array(z.enum(CONNECTOR_SECRETS)).describe('Which secrets are set'),
  status: connectorStatusSchema,
};
const hidden = { password: true, privateKey: true } as const;

export const connectorSchema = z.discriminatedUnion('type', [
  mqttSchema.omit(hidden).extend(shownFields),
  kafkaInSchema.omit(hidden).extend(shownFields),
  kafkaOutSchema.omit(hidden).extend(shownFields),
  faroSchema.extend({ ...shownFields, key: z.string().describe("Faro's apiKey. It is no secret") }),
]);
export type Connector = z.output<typeof connectorSchema>;

export const kafkaTopicSchema = z.object({ metric: z.string(), topic: z.string() });
export type KafkaTopic = z.output<typeof kafkaTopicSchema>;
