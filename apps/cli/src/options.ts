// Options that several commands share.
import { type Command, type CommandOptions, InvalidArgumentError } from 'commander';
import type { Selection, Tags } from '#domain';

export interface CommonOptions {
  json?: boolean;
  data?: string;
}

export function command(
  parent: Command,
  usage: string,
  description: string,
  options?: CommandOptions,
): Command {
  return parent
    .command(usage, options)
    .description(description)
    .option('--json', 'print JSON')
    .option('--data <dir>', "the server's data directory, if not the usual one");
}

export function number(text: string): number {
  if (text.trim() === '' || !Number.isFinite(Number(text)))
    throw new InvalidArgumentError('It must be a number.');
  return Number(text);
}

export const numberList = (text: string) => text.split(',').map(number);

export function wholeNumber(text: string): number {
  if (!/^-?\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

export const repeated = (value: string, earlier: string[] = []) => [...earlier, value];

/** `a,b`, which may also be repeated. `\,` is a comma inside a name. */
export function commaList(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(/(?<!\\),/).map((item) => item.replaceAll('\\,', ',').trim())];
}

export type Pairs = [name: string, value: string][];

export function pair(text: string, earlier: Pairs = []): Pairs {
  const [, name, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('It must read name=value.');
  return [...earlier, [name, value]];
}

export const toTags = (pairs: Pairs): Tags => Object.fromEntries(pairs);
export const toParams = (pairs: Pairs = []) => pairs.map(([name, value]) => `${name}=${value}`);

export interface SelectOptions {
  metric?: string[];
  tag?: Pairs;
}

export function withSelection(to: Command, globs = true): Command {
  const hint = globs ? '; * matches any text' : '';
  return to
    .option('-m, --metric <name>', `only this metric (repeat for alternatives${hint})`, repeated)
    .option('-t, --tag <name=value>', `only series with this tag (repeatable${hint})`, pair);
}

export function toSelection({ metric, tag = [] }: SelectOptions): Selection {
  const matcher = (values: string[]) => {
    const glob = values.find((value) => value.includes('*'));
    if (glob === undefined) return values.length > 1 ? values : values[0];
    if (values.length > 1) throw new Error(`a pattern such as "${glob}" cannot have alternatives`);
    return { glob };
  };
  const tags = tag.map(
    ([name]) =>
      [name, matcher(tag.filter(([other]) => other === name).map(([, value]) => value))] as const,
  );
  return {
    metric: metric && matcher(metric),
    tags: tags.length > 0 ? Object.fromEntries(tags) : undefined,
  };
}

export interface RangeOptions {
  from?: string;
  to?: string;
}

export function withRange(to: Command): Command {
  return to
    .option('--from <time>', 'from this time on: a date, ISO 8601 with a zone, or epoch ms')
    .option('--to <time>', 'up to, but not including, this time');
}
