import type { Command } from 'commander';
import type { Label } from '#domain';
import { MAX_TIME, MIN_TIME, formatSeries } from '#domain/light';
import { Client } from '../client.js';
import {
  type CommonOptions,
  type Pairs,
  type RangeOptions,
  command,
  pair,
  repeated,
  toTags,
  wholeNumber,
  withRange,
} from '../options.js';
import { plural, show, time } from '../output.js';
import { readYaml } from '../rule-options.js';
import { deleteCommand, resource } from './resource.js';

export function withRangeFilter(to: Command): Command {
  return withRange(to)
    .option('-m, --metric <name>', 'only this metric')
    .option('-t, --tag <name=value>', 'only with this tag (repeatable)', repeated);
}

function withLabelFilter(to: Command): Command {
  return withRangeFilter(to)
    .option('--label <label>', 'only this label')
    .option('--origin <origin>', 'user, or verdict for those left by overruling an alert');
}

type AddOptions = CommonOptions & RangeOptions & { tag?: Pairs; metric?: string; exact?: true };

async function add(labels: unknown, options: CommonOptions): Promise<void> {
  const answer = await new Client(options).post<{ ids: number[] }>('labels', labels);
  show(options, answer, ({ ids }) => `Added ${plural(ids.length, 'label')}.`);
}

export function addLabelCommands(program: Command): void {
  const { group, list } = resource<Label>(
    program,
    'labels',
    'label ranges as normal or as a fault, to train on',
    {
      id: (label) => label.id,
      series: ({ metric, tags, exact }) =>
        formatSeries({ metric: metric ?? '*', tags }) + (exact ? ' exactly' : ''),
      from: ({ from }) => (from > MIN_TIME ? time(from) : ''),
      to: ({ to }) => (to <= MAX_TIME ? time(to) : ''),
      label: (label) => label.label,
      origin: (label) => label.origin,
      author: (label) => label.author,
    },
  );
  withLabelFilter(list)
    .option('--covering', 'those that cover the series which --metric and --tag name')
    .option('--limit <count>', 'at most this many (default: 1000)', wholeNumber);
  withRange(command(group, 'add <label>', 'label a range; "normal" means healthy'))
    .option('-t, --tag <name=value>', 'it covers the series with this tag (repeatable)', pair)
    .option('-m, --metric <name>', 'and only this metric')
    .option('--exact', 'and only series that have no other tags')
    .action((label: string, options: AddOptions) => {
      const { tag = [], metric, exact, from, to } = options;
      return add([{ tags: toTags(tag), metric, exact, from, to, label }], options);
    });
  command(group, 'import <file>', 'add a JSON or YAML list of {tags, from, to, label}').action(
    async (path: string, options: CommonOptions) => add(await readYaml(path), options),
  );
  deleteCommand(group, 'delete a label');
  withLabelFilter(
    command(group, 'clear', 'delete every label that these options would list'),
  ).action(async ({ json, data, ...query }: CommonOptions) => {
    const answer = await new Client({ data }).call<{ deleted: number }>('DELETE', 'labels', {
      query,
    });
    show({ json }, answer, ({ deleted }) => `Deleted ${plural(deleted, 'label')}.`);
  });
}
