import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import type {
  ChartAnswer,
  FlagSpan,
  NamesAnswer,
  QueryAnswer,
  SeriesAnswer,
  Status,
} from '#domain';
import { formatSeries } from '#domain/light';
import { Client } from '../client.js';
import {
  type CommonOptions,
  type RangeOptions,
  type SelectOptions,
  commaList,
  command,
  toSelection,
  wholeNumber,
  withRange,
  withSelection,
} from '../options.js';
import { count, note, show, table, time } from '../output.js';

export type ReadOptions = CommonOptions & SelectOptions & RangeOptions & { cleaned?: boolean };
type FlagOptions = ReadOptions & { flags?: boolean };
type ListOptions = ReadOptions & { limit?: number };
type Line = QueryAnswer['series'][number] & Partial<ChartAnswer['series'][number]>;

export const withReadOptions = (to: Command) =>
  withRange(withSelection(to)).option(
    '--cleaned',
    'leave out rejected readings, correct drift and fill gaps',
  );

export const rangeParams = (options: ReadOptions) => ({
  select: JSON.stringify(toSelection(options)),
  from: options.from,
  to: options.to,
});

export const readParams = (options: ReadOptions) => ({
  ...rangeParams(options),
  values: options.cleaned ? 'cleaned' : 'raw',
});

/** Gives the flags at each of a rising run of times. */
function flagReader(spans: FlagSpan[]): (t: number) => string {
  let at = 0;
  return (t) => {
    while (spans[at]?.to <= t) at++;
    return spans[at]?.from <= t ? spans[at].flags.join(', ') : '';
  };
}

/** JSON is passed on as it comes, as it may be long. */
async function printLines(options: CommonOptions, ...call: Parameters<Client['open']>) {
  const answer = await new Client(options).open(...call);
  if (options.json) return pipeline(answer, process.stdout);
  const { series } = (await json(answer)) as { series: Line[] };
  const rows = series.flatMap(({ t, v, min, max, flags, ...line }) => {
    const name = formatSeries(line);
    const flagsAt = flags && flagReader(flags);
    return t.map((at, i) => [
      name,
      time(at),
      v[i],
      ...(min && max ? [min[i], max[i]] : []),
      ...(flagsAt ? [flagsAt(at)] : []),
    ]);
  });
  const more = [...(series[0]?.min ? ['min', 'max'] : []), ...(series[0]?.flags ? ['flags'] : [])];
  console.log(table(['series', 'time', 'value', ...more], rows));
}

function printQuery(options: FlagOptions): Promise<void> {
  const { json: _json, data: _data, metric, tag, cleaned, ...fields } = options;
  const body = {
    ...fields,
    select: toSelection({ metric, tag }),
    values: cleaned ? 'cleaned' : 'raw',
  };
  return printLines(options, 'POST', 'query', { body });
}

function noteMore(shown: number, total: number): void {
  if (shown < total)
    note(`these are ${count(shown)} of ${count(total)}. Narrow them, or raise --limit.`);
}

async function printSeries(words: string[], options: ListOptions): Promise<void> {
  const query = { ...rangeParams(options), q: words.join(' ') || undefined, limit: options.limit };
  const answer = await new Client(options).get<SeriesAnswer>('series', query);
  show(options, answer, ({ series }) =>
    table(
      ['series', 'unit', 'readings', 'first', 'last'],
      series.map((one) => [
        formatSeries(one),
        one.unit,
        one.count,
        time(one.first),
        time(one.last),
      ]),
    ),
  );
  noteMore(answer.series.length, answer.total);
}

async function printNames(path: string, heading: string, options: ListOptions): Promise<void> {
  const query = { ...rangeParams(options), limit: options.limit };
  const answer = await new Client(options).get<NamesAnswer>(path, query);
  show(options, answer, ({ names }) =>
    table(
      [heading, 'series'],
      names.map(({ name, series }) => [name, series]),
    ),
  );
  noteMore(answer.names.length, answer.total);
}

function describeStatus({ services, ...counts }: Status): string {
  const words = (key: string) => key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  const running = Object.entries(services).map(([name, processes]) => `${name} (${processes})`);
  return [
    ...Object.entries(counts).map(([key, value]) => `${words(key)}: ${count(value)}`),
    `running: ${running.join(', ')}`,
  ].join('\n');
}

export function addReadingCommands(program: Command): void {
  const list = (name: string, description: string) =>
    withSelection(command(program, name, description)).option(
      '--limit <count>',
      'show at most this many (default: 1000)',
      wholeNumber,
    );
  list('series', 'list series, with their units, counts and times')
    .argument('[words...]', 'text that must occur in the metric or the tags')
    .action(printSeries);
  list('metrics', 'list metric names').action((options: ListOptions) =>
    printNames('metrics', 'metric', options),
  );
  list('tags', "list tag names, or one tag's values")
    .argument('[name]', 'the tag whose values to list')
    .action((name: string | undefined, options: ListOptions) =>
      printNames(name ? `tags/${encodeURIComponent(name)}` : 'tags', name ?? 'tag', options),
    );

  const read = (name: string, description: string) =>
    withReadOptions(command(program, name, description)).option(
      '--flags',
      'show flags on raw values too',
    );
  read('readings', 'print stored readings').action((options: FlagOptions) =>
    printLines(options, 'GET', 'readings', {
      query: { ...readParams(options), flags: options.flags },
    }),
  );
  read('chart', "print each bucket's mean, minimum and maximum")
    .option('--points <count>', 'at most this many a series', wholeNumber, 50)
    .action(({ flags, points, ...options }: FlagOptions & { points: number }) =>
      printLines(options, 'GET', 'chart', { query: { ...readParams(options), flags, points } }),
    );
  read('query', 'downsample series, take their rates and combine them')
    .option('--every <duration>', 'the width of a bucket, such as 6h, or "all" for one bucket')
    .option('--points <count>', 'choose a width that gives at most this many buckets', wholeNumber)
    .option(
      '--downsample <reducer>',
      'avg (the default), sum, min, max, count, first, last, dev, median, p95…',
    )
    .option('--fill <null|zero>', 'give empty buckets a point')
    .option('--rate <gauge|counter>', 'the change per second')
    .option('--aggregate <reducer>', "combine each metric's series")
    .option('--group-by <tags>', 'combine the values of these tags apart', commaList)
    .option(
      '--interpolate',
      "combine along lines between a series' points (the default without buckets)",
    )
    .option('--no-interpolate', 'combine only the points that there are')
    .action(printQuery);
  command(program, 'status', 'show backlogs and running services').action(
    async (options: CommonOptions) => {
      show(options, await new Client(options).get<Status>('status'), describeStatus);
    },
  );
}
