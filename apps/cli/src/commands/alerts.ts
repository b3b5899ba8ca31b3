import type { Command } from 'commander';
import type { Alert, Overview, Timeline } from '#domain';
import { formatSeries } from '#domain/light';
import { Client } from '../client.js';
import { type CommonOptions, command, repeated, wholeNumber } from '../options.js';
import { plural, printable, show, table, time } from '../output.js';
import { resource } from './resource.js';

type AnswerOptions = CommonOptions & { comment?: string };

function describeTimeline(alert: Alert, { entries, silence, subscriptions }: Timeline): string {
  return [
    printable(`Alert ${alert.id}, rule ${alert.rule}: ${formatSeries(alert)} ${alert.condition}`),
    ...(silence ? [printable(`Silence ${silence.id} by ${silence.author} covers it.`)] : []),
    table(
      ['time', 'subscription', 'delivery', 'what'],
      entries.map(({ at, subscriptionId, deliveryId, text }) => [
        time(at),
        subscriptionId,
        deliveryId,
        text,
      ]),
    ),
    ...(subscriptions.length > 0
      ? [
          table(
            ['subscription', 'told', 'why'],
            subscriptions.map(({ id, told, why }) => [id, told ? 'yes' : 'no', why]),
          ),
        ]
      : []),
  ].join('\n\n');
}

const GROUPS = {
  events: 'Open events',
  faults: 'Broken sensors',
  silent: 'Silent sources',
  pending: 'Waiting for a verdict',
} as const;

function describeOverview({ open, week }: Overview): string {
  const groups = Object.entries(GROUPS).map(([key, title]) => {
    const { total, alerts } = open[key as keyof typeof GROUPS];
    const rows = alerts.map((one) => [
      one.id,
      time(one.startedAt),
      formatSeries(one),
      one.reasons[0],
    ]);
    return `${title}: ${total}${total > 0 ? `\n${table(['id', 'started', 'series', 'why'], rows)}\n` : ''}`;
  });
  const past = [
    plural(week.events, 'event'),
    plural(week.faults, 'sensor fault'),
    `${plural(week.held, 'false alarm')} held`,
  ].join(', ');
  return [...groups, `In the last 7 days: ${past}`].join('\n');
}

export function addAlertCommands(program: Command): void {
  command(program, 'overview', 'show what is open now, worst first').action(
    async (options: CommonOptions) =>
      show(options, await new Client(options).get<Overview>('overview'), describeOverview),
  );

  const { group, list } = resource<Alert>(
    program,
    'alerts',
    'see and answer alerts, sent and held',
    {
      id: (alert) => alert.id,
      started: (alert) => time(alert.startedAt),
      series: formatSeries,
      condition: (alert) => alert.condition,
      state: (alert) => alert.state,
      verdict: ({ verdict, overruled }) =>
        overruled ? `${verdict} (by ${overruled.by})` : verdict,
      acknowledged: (alert) => alert.acknowledged?.by,
      why: (alert) => alert.reasons.join('; '),
    },
  );
  list
    .option('--state <state>', 'pending, firing, resolved or suppressed')
    .option('--verdict <verdict>', 'event, sensor-fault, silent, glitch or finding')
    .option('--rule-id <id>', "only this rule's", wholeNumber)
    .option('--metric <name>', "only this metric's")
    .option('--tag <name=value>', 'only of series with this tag (repeatable)', repeated)
    .option('--limit <count>', 'how many of the newest', wholeNumber, 50);

  command(group, 'why', 'show its timeline, and why each subscription was told or not')
    .argument('<id>', 'as the list shows it', wholeNumber)
    .option('--subscription <id>', 'only this one', wholeNumber)
    .action(async (id: number, options: CommonOptions & { subscription?: number }) => {
      const client = new Client(options);
      const alert = await client.get<Alert>(`alerts/${id}`);
      const timeline = await client.get<Timeline>(`alerts/${id}/timeline`, {
        subscriptionId: options.subscription,
      });
      show(options, timeline, () => describeTimeline(alert, timeline));
    });

  command(group, 'ack', 'say that you are on it, which stops reminders and escalation')
    .argument('<id...>', 'as the list shows them', (id, ids?: number[]) => [
      ...(ids ?? []),
      wholeNumber(id),
    ])
    .option('--comment <text>', 'for the timeline')
    .action(async (ids: number[], options: AnswerOptions) => {
      const client = new Client(options);
      const alerts: Alert[] = [];
      for (const id of ids)
        alerts.push(await client.post(`alerts/${id}/acknowledge`, { comment: options.comment }));
      show(options, { alerts }, () => 'Acknowledged.');
    });

  command(group, 'overrule', 'give it another verdict, which is kept as a label')
    .argument('<id>', 'as the list shows it', wholeNumber)
    .argument('<verdict>', 'event, sensor-fault or glitch')
    .option('--comment <text>', 'for the timeline, and for those who were told')
    .action(async (id: number, verdict: string, options: AnswerOptions) => {
      const alert = await new Client(options).post<Alert>(`alerts/${id}/overrule`, {
        verdict,
        comment: options.comment,
      });
      show(options, alert, () => `Alert ${id} is ${alert.state}, as ${alert.verdict}.`);
    });
}
