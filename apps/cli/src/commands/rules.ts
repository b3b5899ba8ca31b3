import { parse } from 'node:path';
import type { Command } from 'commander';
import type { Preset, Rule, RuleChange } from '#domain';
import { Client } from '../client.js';
import { type CommonOptions, command } from '../options.js';
import { note, printable, show } from '../output.js';
import { type RuleOptions, readRuleFile, toRule, withRuleOptions } from '../rule-options.js';
import { deleteCommand, resource } from './resource.js';

const MARKS = { create: '+', update: '~', delete: '-' };

function describeChanges(changes: RuleChange[], dryRun: boolean): string {
  const lines = changes.flatMap(({ action, name, fields }) => {
    if (action === 'keep') return [];
    const values = fields.flatMap(({ field, before, after }) => [
      ...(before === undefined ? [] : [`    - ${field}: ${JSON.stringify(before)}`]),
      ...(after === undefined ? [] : [`    + ${field}: ${JSON.stringify(after)}`]),
    ]);
    return [`${MARKS[action]} ${name}`, ...values];
  });
  const counted = (action: RuleChange['action']) =>
    changes.filter((change) => change.action === action).length;
  const totals = `${counted('create')} new, ${counted('update')} changed, ${counted('delete')} deleted, ${counted('keep')} unchanged`;
  return [
    ...lines.map(printable),
    dryRun ? `Dry run, so nothing was applied: ${totals}.` : `Applied: ${totals}.`,
  ].join('\n');
}

async function add(name: string, options: CommonOptions & RuleOptions): Promise<void> {
  const client = new Client(options);
  const rule = await client.post<Rule>('rules', toRule(name, options));
  show(options, rule, ({ id }) => `Rule ${id} is in force.`);
  // A rule may come before its readings, but a mistyped one would stay quiet for ever.
  const query = { select: JSON.stringify(rule.select), limit: 1 };
  if ((await client.get<{ total: number }>('metrics', query)).total === 0)
    note('it matches no series yet. "stillwell series" lists them.');
}

async function apply(
  path: string,
  options: CommonOptions & { dryRun?: boolean; set?: string },
): Promise<void> {
  const { set = parse(path).name, rules } = await readRuleFile(path);
  const { dryRun = false } = options;
  const answer = await new Client(options)
    .call<{ changes: RuleChange[] }>('PUT', `rule-sets/${encodeURIComponent(options.set ?? set)}`, {
      body: { rules },
      query: { dryRun },
    })
    .catch((error: Error) => {
      // The server counts rules from 0. People know them by name.
      const named = error.message.replace(
        /\brules\.(\d+)\.?/g,
        (_, i: number) => `rule "${rules[i]?.name ?? Number(i) + 1}" `,
      );
      throw new Error(`${path}: ${named}`);
    });
  show(options, answer, ({ changes }) => describeChanges(changes, dryRun));
}

async function printPresets(name: string | undefined, options: CommonOptions): Promise<void> {
  const { presets } = await new Client(options).get<{ presets: Record<string, Preset> }>('presets');
  if (name !== undefined && !Object.hasOwn(presets, name))
    throw new Error(`there is no preset "${name}". There are: ${Object.keys(presets).join(', ')}`);
  const { stringify } = await import('yaml');
  show(options, name === undefined ? presets : presets[name], (answer) =>
    stringify(answer).trimEnd(),
  );
}

export function addRuleCommands(program: Command): void {
  const { group } = resource<Rule>(program, 'rules', 'manage alert rules', {
    id: (rule) => rule.id,
    name: (rule) => rule.name,
    select: (rule) => JSON.stringify(rule.select),
    when: (rule) => JSON.stringify(rule.when),
    severity: (rule) => rule.severity,
    preset: ({ preset }) => (typeof preset === 'object' ? 'its own' : preset),
    set: (rule) => rule.set,
  });
  withRuleOptions(command(group, 'add <name>', 'create a rule')).action(add);
  command(group, 'apply <file>', 'make a set of rules match a YAML file, and show the difference')
    .option('--dry-run', 'only show the difference')
    .option('--set <name>', "the set to keep in step (default: the file's own set, or its name)")
    .action(apply);
  deleteCommand(group, 'delete a rule and close its open alerts');
  command(
    program,
    'presets [name]',
    'print what the presets know, as YAML to copy into a rule',
  ).action(printPresets);
}
