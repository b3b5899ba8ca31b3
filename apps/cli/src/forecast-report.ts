// Forecast, smooth, decompose and regress runs, for people to read.
import type {
  DecomposeFit,
  DecomposeRow,
  FitSummary,
  ForecastFit,
  ForecastRow,
  RegressFit,
  RegressRow,
  Run,
  SmoothRow,
} from '#domain';
import { type SeriesName, formatDuration, formatSeries } from '#domain/light';
import { count, plural, printable, table, time } from './output.js';
import type { Describer } from './run-report.js';

/** Past this many rows, a terminal is no place to read them. */
const ROWS_SHOWN = 200;

const rounded = (value: number | null, digits = 6) =>
  value === null ? null : Number(value.toPrecision(digits));
const percent = (share: number) => `${Math.round(100 * share)}%`;
const seasonOf = (ms: number | null) =>
  ms === null ? 'no season' : `a season of ${formatDuration(ms)}`;

/** A table of the rows, then a line for each series. */
function describer<Row extends SeriesName, Fit>(
  headings: string[],
  cells: (row: Row) => (string | number | null)[],
  sentence?: (fit: Fit, run: Run) => string,
): Describer {
  return (rows: Row[], run) => {
    const { fits, skipped, skippedSeries } = run.summary as unknown as FitSummary<Fit>;
    const lines = rows.slice(0, ROWS_SHOWN).map((row) => [formatSeries(row), ...cells(row)]);
    const notes = [
      ...(sentence ? fits.map((fit) => `${formatSeries(fit)}: ${sentence(fit, run)}`) : []),
      ...skipped.map((one) => `Skipped: ${formatSeries(one)} ${one.reason}.`),
    ];
    if (skippedSeries > skipped.length)
      notes.push(`In all, ${count(skippedSeries)} series were skipped.`);
    if (rows.length > ROWS_SHOWN)
      notes.push(
        `These are the first ${ROWS_SHOWN} of ${count(rows.length)} rows. --csv and --json give them all.`,
      );
    return [table(['series', ...headings], lines), notes.map(printable).join('\n')]
      .join('\n\n')
      .trimEnd();
  };
}

function describeForecast({
  seasonMs,
  models,
  readings,
  rejected,
  outliers,
  backtest,
}: ForecastFit): string {
  const blend = models.slice(0, 3).map(({ name, weight }) => `${name} ${percent(weight)}`);
  if (models.length > 3) blend.push(`${models.length - 3} more`);
  const leftOut =
    rejected + outliers > 0
      ? `, leaving out ${count(rejected)} rejected and ${plural(outliers, 'outlier')}`
      : '';
  return [
    `${seasonOf(seasonMs)} in ${plural(readings + rejected, 'reading')}${leftOut}.`,
    `Models: ${blend.join(', ')}.`,
    `Mean error in the backtest: ${rounded(backtest.error, 3)}, against ${rounded(backtest.naiveError, 3)} for ${seasonMs === null ? 'the last value' : 'seasonal naive'}.`,
  ].join(' ');
}

function describeRegression(
  { readings, origin, mse, rSquared, r }: RegressFit,
  { request }: Run,
): string {
  const figures = Object.entries({ 'R²': rSquared, r, MSE: mse }).filter(
    ([, value]) => value !== null,
  );
  const unit =
    request.time || !request.predictors
      ? ` Time counts in ${String(request.per)} from ${time(origin)}.`
      : '';
  return `${plural(readings, 'reading')}, ${figures.map(([name, value]) => `${name} ${rounded(value)}`).join(', ')}.${unit}`;
}

export const FORECAST_DESCRIBERS = {
  forecast: describer(
    ['time', 'forecast', '90% from', 'to'],
    ({ t, v, lower, upper }: ForecastRow) => [
      time(t),
      ...[v, lower, upper].map((value) => rounded(value)),
    ],
    describeForecast,
  ),
  smooth: describer(['time', 'value', 'smoothed'], ({ t, v, smoothed }: SmoothRow) => [
    time(t),
    v,
    rounded(smoothed),
  ]),
  decompose: describer(
    ['time', 'value', 'trend', 'season', 'remainder'],
    ({ t, v, trend, season, remainder }: DecomposeRow) => [
      time(t),
      v,
      ...[trend, season, remainder].map((part) => rounded(part)),
    ],
    ({ seasonMs, trendStrength, seasonStrength }: DecomposeFit) =>
      `${seasonOf(seasonMs)}. Strength of the trend ${percent(trendStrength)}, and of the season ${percent(seasonStrength)}.`,
  ),
  regress: describer(
    ['term', 'coefficient', 'standard error', 'left out as'],
    ({ term, coefficient, standardError, note }: RegressRow) => [
      term,
      rounded(coefficient, 9),
      rounded(standardError, 4),
      note,
    ],
    describeRegression,
  ),
};
