import { type Command, Option } from 'commander';
import type { Schedule } from '#domain';
import { Client } from '../client.js';
import {
  type CommonOptions,
  type RangeOptions,
  type SelectOptions,
  command,
  number,
  toSelection,
  wholeNumber,
  withRange,
  withSelection,
} from '../options.js';
import {
  type RuleOptions,
  hasRuleFlags,
  readRuleFile,
  toRule,
  withRuleOptions,
} from '../rule-options.js';
import { type Describer, printRun, runToEnd } from '../run-report.js';
import { show } from '../output.js';
import { type ScheduleOptions, describeSchedule, toSchedule, withSchedule } from './schedules.js';

export type Options = CommonOptions &
  RangeOptions &
  ScheduleOptions & { csv?: boolean; shards?: number };

export function analysis(program: Command, usage: string, description: string): Command {
  return withSchedule(withRange(command(program, usage, description)))
    .option('--csv', 'print CSV')
    .option('--shards <count>', 'map jobs a stage', wholeNumber);
}

export async function run(options: Options, request: object, describe?: Describer): Promise<void> {
  const client = new Client(options);
  const { from, to, shards } = options;
  const body = { from, to, shards, ...request };
  const schedule = toSchedule(options);
  if (schedule)
    show(
      options,
      await client.post<Schedule>('schedules', { ...schedule, run: body }),
      describeSchedule,
    );
  else await printRun(client, await runToEnd(client, body), options, describe);
}

async function chooseRule(path: string, name: string | undefined): Promise<object> {
  const { rules } = await readRuleFile(path);
  const rule =
    name === undefined && rules.length === 1 ? rules[0] : rules.find((one) => one.name === name);
  if (!rule)
    throw new Error(
      `${path}: choose a rule with --rule. It has: ${rules.map((one) => one.name).join(', ')}`,
    );
  return rule;
}

async function storedRule(options: CommonOptions, name: string): Promise<object> {
  const { rules } = await new Client(options).get<{ rules: Record<string, unknown>[] }>('rules');
  const [rule, another] = rules.filter((one) => one.name === name || String(one.id) === name);
  if (another)
    throw new Error(`several rules go by "${name}". Give its id, from "stillwell rules".`);
  if (!rule) throw new Error(`no rule has the name or id "${name}"`);
  return { ...rule, id: undefined, set: undefined, createdAt: undefined };
}

const RANK_SETTINGS = [
  'method',
  'top',
  'on',
  'multivariate',
  'samples',
  'sampleSize',
  'k',
  'distance',
  'sigmas',
  'alpha',
  'side',
  'findings',
  'seed',
];

export function addAnalysisCommands(program: Command): void {
  withSelection(analysis(program, 'rank', 'rank outliers, and find frozen stretches'))
    .option(
      '--method <name>',
      'sampling (the default), knn, knorr-ng, three-sigma, grubbs, tietjen-moore, esd or mahalanobis',
    )
    .option('--top <count>', 'how many, or "all" (default: 100)', (text) =>
      text === 'all' ? text : wholeNumber(text),
    )
    .addOption(
      new Option(
        '--on <what>',
        'what to score (default: residual for sampling and knn, else value)',
      ).choices(['residual', 'value']),
    )
    .option('--multivariate', "sampling: rank each source's series together")
    .option('--samples <count>', 'sampling: draws to average (default: 10)', wholeNumber)
    .option('--sample-size <count>', 'sampling: readings a draw (default: 20)', wholeNumber)
    .option(
      '-k, --k <count>',
      'knn: which neighbour (5); knorr-ng: most readings near an outlier (5); tietjen-moore: outliers (2); esd: most outliers (10)',
      wholeNumber,
    )
    .option('--distance <number>', 'knorr-ng: what counts as near', number)
    .option('--sigmas <number>', 'three-sigma: the limit (default: 3)', number)
    .option('--alpha <number>', "a test's significance level (default: 0.05)", number)
    .option('--side <side>', 'both (the default), upper or lower')
    .option('--findings', 'look for findings even when sampling by value')
    .option('--no-findings', 'only rank')
    .option('--seed <number>', 'the same seed gives the same rows (default: 1)', wholeNumber)
    .action((options: Options & SelectOptions & Record<string, unknown>) => {
      const settings = Object.fromEntries(RANK_SETTINGS.map((name) => [name, options[name]]));
      return run(options, { kind: 'rank', select: toSelection(options), ...settings });
    });

  withSelection(
    analysis(program, 'score', "score how anomalous each reading is, from its series' past"),
  ).action((options: Options & SelectOptions) =>
    run(options, { kind: 'score', select: toSelection(options) }),
  );

  withRuleOptions(
    analysis(
      program,
      'backtest [file]',
      'replay a rule over stored readings: from flags, a rule file or --rule',
    ),
  )
    .option('--rule <name>', 'a stored rule, or which rule of the file')
    .option('--compare-for <duration>', 'the "for" to compare with (default: one more reading)')
    .action(
      async (
        file: string | undefined,
        options: Options & RuleOptions & { rule?: string; compareFor?: string },
      ) => {
        const { rule: name, compareFor } = options;
        if ((file || name) && hasRuleFlags(options)) {
          throw new Error('give the rule either by flags, or by a file or --rule');
        }
        const rule = file
          ? await chooseRule(file, name)
          : name
            ? await storedRule(options, name)
            : toRule('backtest', options);
        await run(options, { kind: 'backtest', rule, compareFor });
      },
    );
}
