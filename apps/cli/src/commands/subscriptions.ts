import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import type { Delivery, Subscription } from '#domain';
import { describeFilter } from '#domain/light';
import { Client } from '../client.js';
import { type FilterOptions, toFilter, withFilter } from '../filter-options.js';
import { type CommonOptions, command, wholeNumber } from '../options.js';
import { printable, show, time } from '../output.js';
import { deleteCommand, resource } from './resource.js';

interface Options extends CommonOptions, FilterOptions {
  webhook?: string;
  email?: string;
  ntfy?: string;
  ntfyToken?: string;
  slack?: string;
  pagerduty?: string;
  pagerdutyUrl?: string;
  stream?: boolean;
  name?: string;
  groupWait?: string;
  remindEvery?: string;
  escalateTo?: number;
  escalateAfter?: string;
  escalate?: boolean;
  remind?: boolean;
  standby?: boolean;
  ignoreQuietHours?: boolean;
  enable?: boolean;
  disable?: boolean;
}

const CHANNELS = '--webhook, --email, --ntfy, --slack, --pagerduty or --stream';

function channelOf(options: Options): object | undefined {
  const { webhook, email, ntfy, slack, pagerduty, stream } = options;
  const [channel, another] = [
    webhook && { type: 'webhook', url: webhook },
    email && { type: 'email', to: email },
    ntfy && { type: 'ntfy', url: ntfy, token: options.ntfyToken },
    slack && { type: 'slack', url: slack },
    pagerduty && { type: 'pagerduty', routingKey: pagerduty, url: options.pagerdutyUrl },
    stream && { type: 'stream' },
  ].filter((one) => typeof one === 'object');
  if (another) throw new Error(`give only one of ${CHANNELS}`);
  return channel;
}

function bodyOf(options: Options) {
  const {
    name,
    groupWait,
    escalateTo: to,
    escalateAfter: after,
    standby,
    ignoreQuietHours,
  } = options;
  if ((to === undefined) !== !after)
    throw new Error('--escalate-to and --escalate-after go together');
  return {
    name,
    match: toFilter(options),
    channel: channelOf(options),
    groupWait,
    remindEvery: options.remind === false ? null : options.remindEvery,
    escalate: options.escalate === false ? null : after && { to, after },
    standby,
    ignoreQuietHours,
    disabled: options.enable ? false : options.disable,
  };
}

function withSettings(to: Command): Command {
  return withFilter(to)
    .option('--webhook <url>', 'post signed messages here')
    .option('--email <address>', 'mail them here')
    .option('--ntfy <url>', "push them to this topic's phones")
    .option('--ntfy-token <token>', 'if the topic needs one')
    .option('--slack <url>', "post them to this Slack app's incoming webhook")
    .option('--pagerduty <routing-key>', 'page this Events API v2 integration')
    .option('--pagerduty-url <url>', 'if not the usual one, as for the EU region')
    .option('--stream', 'keep them for a Server-Sent Events stream')
    .option('--name <text>', 'to know it by')
    .option('--group-wait <duration>', 'how long a follow-up gathers (default: 20s)')
    .option('--remind-every <duration>', 'while an alert fires unacknowledged')
    .option('--escalate-to <id>', 'the subscription that hears next', wholeNumber)
    .option('--escalate-after <duration>', 'when nobody has acknowledged for this long')
    .option('--standby', 'hear only what is escalated here')
    .option('--ignore-quiet-hours', 'send even in your quiet hours');
}

async function add(options: Options): Promise<void> {
  const body = bodyOf(options);
  if (!body.channel) throw new Error(`give one of ${CHANNELS}`);
  show(
    options,
    await new Client(options).post<Subscription>('subscriptions', body),
    ({ id, secret }) =>
      [
        `Subscription ${id} is in force. Try it: stillwell subscriptions test ${id}`,
        ...(secret ? [`Its signing secret, shown only now: ${secret}`] : []),
      ].join('\n'),
  );
}

async function edit(id: number, options: Options): Promise<void> {
  const client = new Client(options);
  const body = bodyOf(options);
  // Narrowing it by one option must not quietly widen it by dropping the others.
  const match = body.match && {
    ...(await client.get<Subscription>(`subscriptions/${id}`)).match,
    ...(JSON.parse(JSON.stringify(body.match)) as object),
  };
  const changed = await client.call<Subscription>('PATCH', `subscriptions/${id}`, {
    body: { ...body, match },
  });
  show(options, changed, () => 'Changed.');
}

async function test(id: number, options: CommonOptions): Promise<void> {
  const delivery = await new Client(options).post<Delivery>(`subscriptions/${id}/test`);
  if (options.json || delivery.state === 'sent')
    show(options, delivery, () => 'The test message got through.');
  if (delivery.state !== 'sent')
    throw new Error(
      `the test message did not get through: ${delivery.error ?? 'it has not been tried. Is the alerts service running?'}`,
    );
}

async function watch(id: number, options: CommonOptions & { after?: number }): Promise<void> {
  const input = await new Client(options).open('GET', `subscriptions/${id}/stream`, {
    query: { after: options.after },
  });
  let last = '';
  try {
    for await (const line of createInterface({ input })) {
      if (line.startsWith('id: ')) last = line.slice('id: '.length);
      if (!line.startsWith('data: ')) continue;
      const body = JSON.parse(line.slice('data: '.length)) as {
        alerts: { annotations: { summary: string } }[];
      };
      show(options, body, ({ alerts }) =>
        alerts.map(({ annotations }) => printable(`${last}  ${annotations.summary}`)).join('\n'),
      );
    }
  } catch {
    // However the connection ended, the advice is the same.
  }
  throw new Error(`the stream ended. Resume it with --after ${last}`);
}

function describeSettings({
  remindEvery,
  escalate,
  standby,
  resident,
  disabled,
}: Subscription): string {
  return [
    disabled && 'disabled',
    resident && `${resident} resident`,
    standby && 'standby',
    remindEvery && `reminds every ${remindEvery}`,
    escalate && `escalates to ${escalate.to} after ${escalate.after}`,
  ]
    .filter(Boolean)
    .join(', ');
}

export function addSubscriptionCommands(program: Command): void {
  const { group } = resource<Subscription>(program, 'subscriptions', 'manage who hears of alerts', {
    id: (subscription) => subscription.id,
    name: (subscription) => subscription.name,
    account: (subscription) => subscription.accountId,
    to: ({ channel }) => `${channel.type} ${channel.url ?? channel.to ?? ''}`,
    match: ({ match }) => describeFilter(match),
    notes: describeSettings,
  });
  const onOne = (name: string, description: string) =>
    command(group, name, description).argument('<id>', 'as the list shows it', wholeNumber);
  withSettings(command(group, 'add', 'subscribe to alerts: by default, to every event')).action(
    add,
  );
  withSettings(onOne('edit', 'change what the options name, and keep the rest'))
    .option('--no-remind', 'stop reminding')
    .option('--no-escalate', 'stop escalating')
    .option('--no-standby', 'hear of what it matches')
    .option('--no-ignore-quiet-hours', 'keep your quiet hours')
    .option('--disable', 'send nothing for now')
    .option('--enable', 'send again')
    .action(edit);
  onOne('test', 'send a test message, and say how it went').action(test);
  onOne('watch', "print a stream subscription's messages as they come")
    .option('--after <id>', 'start after this message, rather than now', wholeNumber)
    .action(watch);
  deleteCommand(group, 'unsubscribe');

  const deliveries = resource<Delivery>(
    program,
    'deliveries',
    'see and resend messages to subscribers',
    {
      id: (delivery) => delivery.id,
      about: ({ type, alertIds }) =>
        type === 'news'
          ? `alert ${alertIds[0]}${alertIds.length > 1 ? ` and ${alertIds.length - 1} more` : ''}`
          : type,
      subscription: (delivery) => delivery.subscriptionId,
      created: (delivery) => time(delivery.createdAt),
      state: (delivery) => delivery.state,
      attempts: (delivery) => delivery.attempts,
      error: (delivery) => delivery.error,
    },
  );
  deliveries.list
    .option('--state <state>', 'pending, sent or failed')
    .option('--alert-id <id>', "only this alert's", wholeNumber)
    .option('--subscription-id <id>', "only this subscription's", wholeNumber)
    .option('--limit <count>', 'how many of the newest', wholeNumber, 50);
  command(deliveries.group, 'resend', 'try a failed message again')
    .argument('<id>', 'as the list shows it', wholeNumber)
    .action(async (id: number, options: CommonOptions) => {
      show(
        options,
        await new Client(options).post<Delivery>(`deliveries/${id}/resend`),
        () => 'It is on its way again.',
      );
    });
}
