import { type Command, Option } from 'commander';
import { FORECAST_DESCRIBERS } from '../forecast-report.js';
import {
  type Pairs,
  type SelectOptions,
  number,
  pair,
  repeated,
  toSelection,
  wholeNumber,
  withSelection,
} from '../options.js';
import { type Options, analysis, run } from './analyses.js';

interface Flags extends Options, SelectOptions, Record<string, unknown> {
  on?: string[];
  onTag?: Pairs;
}

export function addForecastCommands(program: Command): void {
  const add = (
    kind: keyof typeof FORECAST_DESCRIBERS,
    description: string,
    fields: (flags: Flags) => object,
  ) =>
    withSelection(analysis(program, kind, description)).action((flags: Flags) =>
      run(flags, { kind, select: toSelection(flags), ...fields(flags) }, FORECAST_DESCRIBERS[kind]),
    );

  add('forecast', 'forecast each series, with 90% intervals', ({ horizon, season }) => ({
    horizon,
    season,
  }))
    .option('--horizon <length>', 'steps, or a duration such as 6h (default: 24)', (text) =>
      /^\d+$/.test(text) ? Number(text) : text,
    )
    .option('--season <duration>', 'such as 24h, or "none" (default: detected)');

  add('smooth', 'smooth each series', ({ method, window, centred, alpha }) => ({
    method: method ?? (alpha === undefined ? undefined : 'exponential'),
    window,
    align: centred ? 'centred' : undefined,
    alpha,
  }))
    .addOption(
      new Option('--method <name>', 'the kind of average (default: simple)').choices([
        'simple',
        'weighted',
        'exponential',
      ]),
    )
    .option('--window <count>', 'readings in a moving average (default: 5)', wholeNumber)
    .option('--centred', 'average around each reading rather than up to it')
    .option(
      '--alpha <weight>',
      "a new reading's weight in exponential smoothing (default: 0.3)",
      number,
    );

  add('decompose', 'split each series into trend, season and remainder', ({ season }) => ({
    season,
  })).option('--season <duration>', 'such as 24h (default: detected)');

  add(
    'regress',
    'fit each series to time or to other series',
    ({ on, onTag, time, per, within }) => ({
      predictors: (on ?? onTag) && toSelection({ metric: on, tag: onTag }),
      time,
      per,
      within,
    }),
  )
    .option(
      '--on <metric>',
      'a predictor at the same source (repeatable; * matches any text)',
      repeated,
    )
    .option('--on-tag <name=value>', 'take predictors from series with this tag (repeatable)', pair)
    .option('--time', 'make time a predictor too, as it is when no other is')
    .option('--per <duration>', "the unit of time's coefficient (default: 1d)")
    .option('--within <duration>', "how near a predictor's reading must be (default: half a step)");
}
