import { readFile } from 'node:fs/promises';
import type { Command } from 'commander';
import type { Connector, ConnectorType, KafkaTopic } from '#domain';
import { Client } from '../client.js';
import {
  type CommonOptions,
  type SelectOptions,
  commaList,
  command,
  pair,
  repeated,
  toSelection,
  toTags,
  wholeNumber,
  withSelection,
} from '../options.js';
import { fileError, printable, show, table, time } from '../output.js';
import { deleteCommand, resource } from './resource.js';

interface AddOptions extends CommonOptions, Pick<SelectOptions, 'tag'> {
  replace?: number;
  topic?: string[];
  origin?: string[];
  metric?: string | string[];
  passwordFile?: string;
  ca?: string;
  cert?: string;
  privateKey?: string;
}

const readText = async (path?: string) =>
  path && (await readFile(path, 'utf8').catch((error) => Promise.reject(fileError(path, error))));

/** Options that need no change have their field's name. */
async function toRequest(type: ConnectorType, name: string, options: AddOptions) {
  const { json: _json, data: _data, replace: _replace, ...given } = options;
  const { topic, origin, tag, metric, passwordFile, ca, cert, privateKey, ...same } = given;
  const password = (await readText(passwordFile))?.replace(/\r?\n$/, '');
  return {
    type,
    name,
    ...same,
    topics: topic,
    origins: origin,
    ...(type === 'kafka-out'
      ? { select: toSelection({ metric: metric as string[] | undefined, tag }) }
      : { metric, tags: tag && toTags(tag) }),
    password:
      password ?? (('username' in same && process.env.STILLWELL_BROKER_PASSWORD) || undefined),
    ca: await readText(ca),
    cert: await readText(cert),
    privateKey: await readText(privateKey),
  };
}

function stateOf({ type, paused, status }: Connector): string {
  if (paused) return 'paused';
  return type === 'faro' ? 'open' : status.connected ? 'connected' : 'not connected';
}

const errorOf = ({ status: { lastError, lastErrorAt } }: Connector) =>
  lastError && `${time(lastErrorAt)} ${lastError}`;

function describe(connector: Connector): string {
  const { status, paused: _paused, createdAt, secrets, ...settings } = connector;
  const pems = ['ca', 'cert'].filter((name) => name in settings);
  const facts = {
    ...settings,
    ...Object.fromEntries([...pems, ...secrets].map((name) => [name, '(set)'])),
    created: time(createdAt),
    state: stateOf(connector),
    stored: status.stored,
    skipped: status.skipped,
    backlog: status.backlog,
    'last stored': time(status.lastStoredAt),
    'last error': errorOf(connector),
  };
  return Object.entries(facts)
    .filter(([, value]) => value !== null && value !== '')
    .map(([name, value]) =>
      printable(name.padEnd(16) + (typeof value === 'string' ? value : JSON.stringify(value))),
    )
    .join('\n');
}

function addCommand(add: Command, type: ConnectorType, description: string): Command {
  return command(add, `${type} <name>`, description)
    .option(
      '--replace <id>',
      'give these settings to a connector, in place of all its own',
      wholeNumber,
    )
    .action(async (name: string, options: AddOptions) => {
      const [method, path] = options.replace
        ? ['PUT', `connectors/${options.replace}`]
        : ['POST', 'connectors'];
      const body = await toRequest(type, name, options);
      show(options, await new Client(options).call<Connector>(method, path, { body }), (saved) =>
        saved.type === 'faro'
          ? `Connector ${saved.id} is open. Give Faro this apiKey: ${saved.key}`
          : `Connector ${saved.id} is starting. See how it fares with: stillwell connectors show ${saved.id}`,
      );
    });
}

const withLogin = (to: Command) =>
  to
    .option('--username <name>', 'its password comes from STILLWELL_BROKER_PASSWORD, or a file')
    .option('--password-file <file>', 'read the password from here')
    .option('--ca <file>', "trust these PEM certificates, in place of the system's")
    .option('--cert <file>', 'our own PEM certificate, if the broker asks for one')
    .option('--private-key <file>', "that certificate's key");

const withKafka = (to: Command) =>
  withLogin(to.requiredOption('--brokers <host:port,…>', 'where to connect', commaList))
    .option('--tls', 'connect with TLS')
    .option('--mechanism <name>', 'plain (the default), scram-sha-256 or scram-sha-512');

const withPayloads = (to: Command) =>
  to
    .option('-m, --metric <name>', 'the metric of a bare number, and the prefix of JSON fields')
    .option('-t, --tag <name=value>', 'add this tag to every series (repeatable)', pair)
    .option('--metric-key <field>', 'the JSON field that names the metric')
    .option('--tag-keys <a,b>', 'the JSON fields that are tags', commaList)
    .option('--time-key <field>', 'the JSON field that holds the time')
    .option('--timezone <zone>', 'of JSON times that have no offset')
    .option('--precision <unit>', "of Influx lines' times: ns (the default), us, ms or s")
    .option('--use-arrival-time', "ignore the payloads' own times");

export function addConnectorCommands(program: Command): void {
  const { group } = resource<Connector>(
    program,
    'connectors',
    'manage links to MQTT, Kafka and web pages',
    {
      id: (connector) => connector.id,
      name: (connector) => connector.name,
      type: (connector) => connector.type,
      state: stateOf,
      stored: ({ status }) => status.stored,
      skipped: ({ status }) => status.skipped,
      'last error': errorOf,
    },
  );

  const add = group.command('add').description('add a connector');
  const mqtt = addCommand(add, 'mqtt', 'store what devices publish to an MQTT broker')
    .requiredOption('--url <url>', 'such as mqtt://broker:1883; also mqtts, ws and wss')
    .requiredOption(
      '--topic <template>',
      'such as sensors/{station}/{metric} (repeatable)',
      repeated,
    )
    .option('--client-id <id>', 'if the broker requires a certain one');
  withLogin(withPayloads(mqtt));
  withPayloads(
    withKafka(addCommand(add, 'kafka-in', 'store the records of Kafka topics'))
      .requiredOption('--topic <name>', 'read this topic (repeatable)', repeated)
      .option('--group <id>', 'if the broker requires a certain consumer group'),
  );
  withSelection(
    withKafka(addCommand(add, 'kafka-out', "publish each reading to its metric's Kafka topic")),
  )
    .option('--prefix <text>', "put this before each topic's name")
    .option(
      '--max-backlog <duration>',
      'pass over readings that have waited this long (default: 7d)',
    );
  addCommand(add, 'faro', "make a key for a web app's measurements").option(
    '--origin <url>',
    'only for pages of this site (repeatable)',
    repeated,
  );

  const withId = (name: string, description: string) =>
    command(group, name, description).argument('<id>', 'as the list shows it', wholeNumber);
  withId('show', 'show settings and status').action(async (id: number, options: CommonOptions) => {
    show(options, await new Client(options).get<Connector>(`connectors/${id}`), describe);
  });
  for (const [verb, description, done] of [
    ['pause', 'disconnect, keeping our place', 'Paused.'],
    ['resume', 'carry on from there', 'Resumed.'],
  ]) {
    withId(verb, description).action(async (id: number, options: CommonOptions) => {
      show(options, await new Client(options).post(`connectors/${id}/${verb}`), () => done);
    });
  }
  withId('topics', "list each published metric's Kafka topic").action(
    async (id: number, options: CommonOptions) => {
      const answer = await new Client(options).get<{ topics: KafkaTopic[] }>(
        `connectors/${id}/topics`,
      );
      show(options, answer, ({ topics }) =>
        table(
          ['metric', 'topic'],
          topics.map(({ metric, topic }) => [metric, topic]),
        ),
      );
    },
  );
  deleteCommand(group, 'delete a connector, keeping its readings');
}
