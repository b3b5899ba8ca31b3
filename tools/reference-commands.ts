// Lists every command, with the options that many of them share stated once.
import type { Command } from 'commander';
import { program } from '../apps/cli/src/program.js';

type Term = { name: string; usage: string; text: string };

const COMMON_OPTIONS = ['--json', '--data', '--help'];

/** Each set's name, a command that has it, and its options. */
const SHARED = [
  ['SELECT', 'series', 'metric tag'],
  ['RANGE', 'readings', 'from to'],
  ['RUN', 'score', 'every cron cron-timezone last schedule-name keep-runs csv shards'],
  ['TABLE', 'train', 'label ignore output'],
  ['REVIEW', 'reviews accept', 'exact alert reason author'],
  [
    'RULE',
    'rules add',
    'above below outside rises falls within silent anomaly forecast called timezone fault ' +
      'fault-method repair preset role severity clear max-hold for',
  ],
  ['MATCH', 'silences add', 'rule min-severity verdicts source near'],
  [
    'SEND',
    'subscriptions add',
    'webhook email ntfy ntfy-token slack pagerduty pagerduty-url stream name group-wait ' +
      'remind-every escalate-to escalate-after standby ignore-quiet-hours',
  ],
  ['PERSON', 'me', 'timezone quiet-hours quiet-days except no-quiet-hours password'],
  ['BROKER', 'connectors add mqtt', 'replace username password-file ca cert private-key'],
  [
    'PAYLOAD',
    'connectors add mqtt',
    'metric tag metric-key tag-keys time-key timezone precision use-arrival-time',
  ],
] as const;

const withDescendants = (command: Command): Command[] => [
  command,
  ...command.commands.flatMap(withDescendants),
];

const pathOf = (command: Command): string =>
  command.parent ? `${pathOf(command.parent)} ${command.name()}`.trim() : '';

function termsOf(command: Command): Term[] {
  const help = command.createHelp();
  const operands = help
    .visibleArguments(command)
    .map((one) => ({ name: '', usage: one.name(), text: help.argumentDescription(one) }))
    .filter(({ text }) => text && !text.startsWith('as the list shows'));
  const options = help
    .visibleOptions(command)
    .filter(({ long }) => !COMMON_OPTIONS.includes(long!))
    .map((one) => ({
      name: one.name(),
      usage: help.optionTerm(one),
      text: help.optionDescription(one),
    }));
  return [...operands, ...options];
}

const sharedSets = SHARED.map(([title, path, names]) => {
  const command = withDescendants(program).find((one) => pathOf(one) === path);
  const terms = names.split(' ').map((name) => {
    const term = command && termsOf(command).find((one) => one.name === name);
    if (!term) throw new Error(`${title} names --${name}, which "${path}" does not have.`);
    return term;
  });
  return { title, terms };
});

function listing(heading: string, terms: Term[]): string {
  const width = Math.max(...terms.map(({ usage }) => usage.length));
  const lines = terms.map(({ usage, text }) => `    ${usage.padEnd(width)}  ${text}`);
  return [heading, ...lines].join('\n');
}

const isAmong = (terms: Term[], { usage, text }: Term) =>
  terms.some((one) => one.usage === usage && one.text === text);

function describe(command: Command): string {
  const terms = termsOf(command);
  const sets = sharedSets.filter((set) => set.terms.every((term) => isAmong(terms, term)));
  const own = terms.filter((term) => !sets.some((set) => isAmong(set.terms, term)));
  const usage = command
    .createHelp()
    .commandUsage(command)
    .replace(/ \[(options|command)\]/g, '');
  const synopsis = [usage, ...sets.map(({ title }) => title)].join(' ');
  return listing(`${synopsis}  # ${command.description()}`, own);
}

const section = (title: string, listings: string[]) =>
  `## ${title}\n\n\`\`\`text\n${listings.join('\n\n')}\n\`\`\``;

/** A section for each group of commands, then one for the shared options. */
export function commandSections(): string {
  const groups = [...new Set(program.commands.map((command) => command.helpGroup()))];
  const sections = groups.map((group) => {
    const commands = program.commands.filter((command) => command.helpGroup() === group);
    const listings = commands.map((command) => withDescendants(command).map(describe).join('\n'));
    return section(group.replace(/:$/, ''), listings);
  });
  const shared = sharedSets.map(({ title, terms }) => listing(title, terms));
  return [...sections, section('Shared options', shared)].join('\n\n');
}
