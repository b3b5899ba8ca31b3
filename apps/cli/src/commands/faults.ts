import { readFile, rename, writeFile } from 'node:fs/promises';
import { parse } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { type Command, Option } from 'commander';
import type { ModelInfo, Run } from '#domain';
import { Client, type Query } from '../client.js';
import { FAULT_DESCRIBERS, describeModel, share } from '../fault-report.js';
import {
  type CommonOptions,
  type SelectOptions,
  command,
  commaList,
  toSelection,
  wholeNumber,
  withSelection,
} from '../options.js';
import { fileError, show, table, time } from '../output.js';
import { followRun, printRun } from '../run-report.js';
import { type Options, analysis, run } from './analyses.js';
import { resource } from './resource.js';

interface FaultOptions extends Options, SelectOptions {
  model?: string;
  method?: string;
  features?: string;
  origins?: string[];
  seed?: number;
  modelVersion?: number;
  window?: number;
  kalman?: boolean;
  summary?: boolean;
  label?: string;
  ignore?: string[];
  output?: string;
}

function faultCommand(program: Command, name: string, description: string): Command {
  return withSelection(analysis(program, `${name} [file]`, description))
    .option('--label <column>', "with a file: the labels' column")
    .option('--ignore <columns>', 'with a file: columns that are not inputs', commaList)
    .option('-o, --output <file>', 'with a file: write it here, with its ? labels filled in')
    .hook('preAction', (self) => {
      const [file] = self.args;
      const others = file
        ? [
            'metric',
            'tag',
            'from',
            'to',
            'features',
            'origins',
            'shards',
            'summary',
            'every',
            'cron',
            'last',
          ]
        : ['label', 'ignore', 'output'];
      const stray = others.find((option) => self.getOptionValue(option) !== undefined);
      if (stray) self.error(`error: --${stray} ${file ? 'does not go with' : 'needs'} a file`);
    });
}

async function upload(options: CommonOptions, route: string, file: string, query: Query) {
  const bytes = await readFile(file).catch((error: unknown) => {
    throw fileError(file, error);
  });
  const headers = {
    'content-length': String(bytes.length),
    ...(file.endsWith('.gz') && { 'content-encoding': 'gzip' }),
  };
  const call = { query, headers, body: Readable.from([bytes]) };
  return buffer(await new Client(options).open('POST', `tables/${route}`, call));
}

async function fillIn(options: FaultOptions, file: string, query: Query): Promise<void> {
  const { label, ignore, output } = options;
  const filled = await upload(options, 'classify', file, { label, ignore, ...query });
  if (!output) return void process.stdout.write(filled);
  // The output may be the input, which must survive a failed write.
  const draft = `${output}.${process.pid}.tmp`;
  await writeFile(draft, filled)
    .then(() => rename(draft, output))
    .catch((error: unknown) => {
      throw fileError(output, error);
    });
}

async function train(file: string | undefined, options: FaultOptions): Promise<void> {
  const { model = file && parse(file).name, method, features, seed, label, ignore } = options;
  if (!model) throw new Error('name the model with --model');
  if (!file) {
    const request = { kind: 'train', select: toSelection(options), model, method, features, seed };
    return run(options, { ...request, origins: options.origins }, FAULT_DESCRIBERS.train);
  }
  const client = new Client(options);
  const started = await upload(options, 'train', file, { model, method, seed, label, ignore });
  const done = await followRun(client, JSON.parse(String(started)) as Run);
  await printRun(client, done, options, FAULT_DESCRIBERS.train);
  const { version } = done.summary as ModelInfo;
  if (options.output) await fillIn(options, file, { model, version });
}

function classify(file: string | undefined, options: FaultOptions): Promise<void> {
  const { model, modelVersion: version, method, window, kalman, metric, tag } = options;
  const judge = { model, version, method, window, kalman };
  if (file) return fillIn(options, file, judge);
  const select = metric || tag ? toSelection(options) : undefined;
  const rows = options.summary ? false : undefined;
  return run(options, { kind: 'classify', select, rows, ...judge }, FAULT_DESCRIBERS.classify);
}

const MODEL_COLUMNS = {
  name: (model: ModelInfo) => model.name,
  version: (model: ModelInfo) => model.version,
  method: (model: ModelInfo) => model.method,
  trained: (model: ModelInfo) => time(model.createdAt),
  rows: (model: ModelInfo) => model.rows,
  F1: (model: ModelInfo) => share(model.validation.f1),
  classes: (model: ModelInfo) => model.classes.join(', '),
};

const pathOf = (name: string) => `models/${encodeURIComponent(name)}`;

function addModelCommands(program: Command): void {
  const { group } = resource(program, 'models', 'trained fault classifiers', MODEL_COLUMNS);
  const ofOne = (name: string, description: string) =>
    command(group, `${name} <name>`, description).argument('[version]', 'a number', wholeNumber);

  ofOne('show', "a model's settings and cross-validation").action(
    async (name: string, version: number | undefined, options: CommonOptions) =>
      show(
        options,
        await new Client(options).get<ModelInfo>(pathOf(name), { version }),
        describeModel,
      ),
  );
  command(group, 'versions <name>', "list a model's versions").action(
    async (name: string, options: CommonOptions) => {
      const answer = await new Client(options).get<{ models: ModelInfo[] }>(
        `${pathOf(name)}/versions`,
      );
      const cells = Object.values(MODEL_COLUMNS);
      const rows = answer.models.map((model) => cells.map((cell) => cell(model)));
      show(options, answer, () => table(Object.keys(MODEL_COLUMNS), rows));
    },
  );
  ofOne('delete', 'delete a model, or one version of it').action(
    async (name: string, version: number | undefined, options: CommonOptions) => {
      await new Client(options).call('DELETE', pathOf(name), { query: { version } });
      show(options, { deleted: name, version }, () => 'Deleted.');
    },
  );
}

const choice = (flags: string, description: string, choices: string[]) =>
  new Option(flags, description).choices(choices);

export function addFaultCommands(program: Command): void {
  faultCommand(
    program,
    'train',
    'train a fault classifier on labelled readings, or an ARFF or CSV table',
  )
    .option('--model <name>', "the model's name (default: the file's)")
    .addOption(choice('--method <name>', 'default: ensemble', ['ensemble', 'naive-bayes', 'c45']))
    .addOption(
      choice('--features <kind>', 'what is made of the readings', ['window', 'raw', 'ratio-bins']),
    )
    .option(
      '--origins <list>',
      'whose labels to use, of user and verdict (default: user)',
      commaList,
    )
    .option('--seed <number>', 'the same seed gives the same model (default: 1)', wholeNumber)
    .action(train);

  faultCommand(program, 'classify', "label each source's readings, or a table's rows")
    .option('--model <name>', 'a trained model')
    .option('--model-version <number>', 'default: the newest', wholeNumber)
    .addOption(choice('--method <name>', 'in place of a model', ['ratio-bins', 'bands']))
    .option('--window <readings>', 'what ratio bins compare a value with (default: 3)', wholeNumber)
    .option('--kalman', 'with --method: smooth the readings first')
    .option('--summary', 'keep only the counts and findings, which allows far more readings')
    .action(classify);

  addModelCommands(program);
}
