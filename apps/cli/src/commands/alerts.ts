import type { Command } from 'commander';
import type { Alert, Delivery, Subscription } from '#domain';
import { formatSeries } from '#domain/light';
import { Client } from '../client.js';
import {
  type CommonOptions,
  type SelectOptions,
  commaList,
  command,
  repeated,
  toSelection,
  wholeNumber,
  withSelection,
} from '../options.js';
import { show, time } from '../output.js';
import { deleteCommand, lists, resource } from './resource.js';

interface SubscribeOptions extends CommonOptions, SelectOptions {
  webhook?: string;
  email?: string;
  rule?: string[];
  verdicts?: string[];
}

async function subscribe(options: SubscribeOptions): Promise<void> {
  const { webhook, email, rule, verdicts } = options;
  if (!webhook === !email) throw new Error('give either --webhook URL or --email ADDRESS');
  const channel = webhook ? { type: 'webhook', url: webhook } : { type: 'email', to: email };
  const created = await new Client(options).post<Subscription>('subscriptions', {
    match: { ...toSelection(options), rule, verdicts },
    channel,
  });
  show(
    options,
    created,
    ({ id, secret }) =>
      `Subscription ${id} is in force.${secret ? `\nIts signing secret, shown only now: ${secret}` : ''}`,
  );
}

export function addAlertCommands(program: Command): void {
  lists<Alert>(command(program, 'alerts', 'list alerts, sent and held, newest first'), 'alerts', {
    id: (alert) => alert.id,
    started: (alert) => time(alert.startedAt),
    series: formatSeries,
    condition: (alert) => alert.condition,
    state: (alert) => alert.state,
    verdict: (alert) => alert.verdict,
    why: (alert) => alert.reasons.join('; '),
  })
    .option('--state <state>', 'pending, firing, resolved or suppressed')
    .option('--verdict <verdict>', 'event, sensor-fault or glitch')
    .option('--rule-id <id>', "only this rule's", wholeNumber)
    .option('--limit <count>', 'how many of the newest', wholeNumber, 50);

  const { group } = resource<Subscription>(program, 'subscriptions', 'manage who hears of alerts', {
    id: (subscription) => subscription.id,
    to: ({ channel, disabled }) =>
      (channel.type === 'webhook' ? channel.url : channel.to) + (disabled ? ' (disabled)' : ''),
    match: ({ match }) => JSON.stringify(match),
  });
  withSelection(command(group, 'add', 'subscribe a webhook or an email address'))
    .option('--webhook <url>', 'post alerts here')
    .option('--email <address>', 'mail alerts here')
    .option('--rule <name>', "only this rule's alerts (repeatable)", repeated)
    .option('--verdicts <a,b>', 'event (the default), sensor-fault, or both', commaList)
    .action(subscribe);
  deleteCommand(group, 'unsubscribe');

  lists<Delivery>(
    command(program, 'deliveries', 'list messages to subscribers, newest first'),
    'deliveries',
    {
      id: (delivery) => delivery.id,
      alert: (delivery) => delivery.alertId,
      subscription: (delivery) => delivery.subscriptionId,
      created: (delivery) => time(delivery.createdAt),
      state: (delivery) => delivery.state,
      attempts: (delivery) => delivery.attempts,
      error: (delivery) => delivery.error,
    },
  )
    .option('--state <state>', 'pending, sent or failed')
    .option('--alert-id <id>', "only this alert's", wholeNumber)
    .option('--limit <count>', 'how many of the newest', wholeNumber, 50);
}
