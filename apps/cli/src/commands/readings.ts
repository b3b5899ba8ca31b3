import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import type { SeriesName, Status } from '#domain';
import { formatSeries } from '#domain/light';
import { Client } from '../client.js';
import {
  type CommonOptions,
  type RangeOptions,
  type SelectOptions,
  command,
  toParams,
  withRange,
  withSelection,
} from '../options.js';
import { count, show, table, time } from '../output.js';

type Options = CommonOptions & SelectOptions & RangeOptions;

const queryOf = ({ metric, tag, from, to }: Options) => ({ metric, tag: toParams(tag), from, to });

async function printReadings(options: Options): Promise<void> {
  const client = new Client(options);
  if (options.json)
    return pipeline(
      await client.open('GET', 'readings', { query: queryOf(options) }),
      process.stdout,
    );
  const { series } = await client.get<{ series: (SeriesName & { t: number[]; v: number[] })[] }>(
    'readings',
    queryOf(options),
  );
  const rows = series.flatMap((one) => {
    const name = formatSeries(one);
    return one.t.map((t, i) => [name, time(t), one.v[i]]);
  });
  console.log(table(['series', 'time', 'value'], rows));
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
  withSelection(command(program, 'series', 'list series'), false).action(
    async (options: Options) => {
      const answer = await new Client(options).get<{ series: SeriesName[] }>(
        'series',
        queryOf(options),
      );
      show(options, answer, ({ series }) =>
        table(
          ['series'],
          series.map((one) => [formatSeries(one)]),
        ),
      );
    },
  );
  withRange(withSelection(command(program, 'readings', 'print stored readings'), false)).action(
    printReadings,
  );
  command(program, 'status', 'show backlogs and running services').action(
    async (options: CommonOptions) => {
      show(options, await new Client(options).get<Status>('status'), describeStatus);
    },
  );
}
