// Each type of connector's settings, as the fields of a form.
import type { ConnectorType } from '#domain';

export interface Field {
  name: string;
  label: string;
  /** A `list` has one entry a line, and `tags` one name=value a line. */
  kind?: 'list' | 'tags' | 'password' | 'pem' | 'flag';
  choices?: string[];
  description?: string;
  placeholder?: string;
  required?: boolean;
}

interface Form {
  label: string;
  fields: Field[];
  more: Record<string, Field[]>;
}

const LOGIN: Field[] = [
  { name: 'username', label: 'User name' },
  { name: 'password', label: 'Password', kind: 'password' },
  { name: 'ca', label: 'Certificates to trust', kind: 'pem' },
  { name: 'cert', label: 'Our certificate', kind: 'pem' },
  { name: 'privateKey', label: 'Its private key', kind: 'pem' },
];

const KAFKA_LOGIN: Field[] = [
  { name: 'tls', label: 'Use TLS', kind: 'flag' },
  {
    name: 'mechanism',
    label: 'SASL mechanism',
    choices: ['plain', 'scram-sha-256', 'scram-sha-512'],
  },
  ...LOGIN,
];

const PAYLOADS: Field[] = [
  {
    name: 'metric',
    label: 'Metric',
    description: 'Of a bare number, and the prefix of JSON fields',
  },
  { name: 'tags', label: 'Tags for every series', kind: 'tags', placeholder: 'site=north' },
  { name: 'metricKey', label: 'The JSON field that names the metric' },
  { name: 'tagKeys', label: 'The JSON fields that are tags', kind: 'list' },
  { name: 'timeKey', label: 'The JSON field that holds the time' },
  {
    name: 'timezone',
    label: 'The zone of JSON times with no offset',
    placeholder: 'America/Denver',
  },
  {
    name: 'precision',
    label: "The precision of Influx lines' times",
    choices: ['ns', 'us', 'ms', 's'],
  },
  { name: 'useArrivalTime', label: "Ignore the payloads' own times", kind: 'flag' },
];

const BROKERS: Field = {
  name: 'brokers',
  label: 'Brokers',
  kind: 'list',
  placeholder: 'kafka:9092',
  required: true,
};
const TOPICS: Field = { name: 'topics', label: 'Topics', kind: 'list', required: true };

export const CONNECTORS: Record<ConnectorType, Form> = {
  mqtt: {
    label: 'From MQTT',
    fields: [
      { name: 'url', label: 'Broker URL', placeholder: 'mqtts://broker:8883', required: true },
      {
        ...TOPICS,
        placeholder: 'sensors/{station}/{metric}',
        description: 'One a line. Any {name} but {metric} becomes a tag',
      },
    ],
    more: {
      'Login and TLS': [...LOGIN, { name: 'clientId', label: 'Client id' }],
      Payloads: PAYLOADS,
    },
  },
  'kafka-in': {
    label: 'From Kafka',
    fields: [BROKERS, TOPICS, { name: 'group', label: 'Consumer group' }],
    more: { 'Login and TLS': KAFKA_LOGIN, Payloads: PAYLOADS },
  },
  'kafka-out': {
    label: 'To Kafka',
    fields: [
      BROKERS,
      { name: 'prefix', label: 'Topic prefix' },
      {
        name: 'maxBacklog',
        label: 'Pass over readings that have waited longer than',
        placeholder: '7d',
      },
    ],
    more: { 'Login and TLS': KAFKA_LOGIN },
  },
  faro: {
    label: 'From a web app (Faro)',
    fields: [
      {
        name: 'origins',
        label: 'Sites that may report',
        kind: 'list',
        placeholder: 'https://example.org',
        description: 'One a line. With none, any may',
      },
    ],
    more: {},
  },
};

const linesOf = (text: string) => text.split('\n').flatMap((line) => line.trim() || []);

function pairOf(line: string, { label }: Field): [string, string] {
  const [, name, value] = /^([^=]+)=(.+)$/.exec(line) ?? [];
  if (!name) throw new Error(`${label}: ${JSON.stringify(line)} must read name=value`);
  return [name, value];
}

function valueOf(field: Field, text: string): unknown {
  if (field.kind === 'list') return linesOf(text);
  if (field.kind === 'tags')
    return Object.fromEntries(linesOf(text).map((line) => pairOf(line, field)));
  return field.kind === 'flag' || text;
}

export function textOf({ kind }: Field, value: unknown): string | undefined {
  if (value === undefined) return undefined;
  if (kind === 'list') return (value as string[]).join('\n');
  if (kind !== 'tags') return value as string;
  return Object.entries(value as object)
    .map((pair) => pair.join('='))
    .join('\n');
}

export function settingsOf(type: ConnectorType, filled: Record<string, string | undefined>) {
  const { fields, more } = CONNECTORS[type];
  const given = [fields, ...Object.values(more)].flat().filter(({ name }) => name in filled);
  return Object.fromEntries(
    given.map((field) => [field.name, valueOf(field, filled[field.name]!)]),
  );
}
