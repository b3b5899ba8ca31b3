// What forecast, smooth and decompose runs each do with one series.
import {
  MIN_FORECAST_READINGS,
  MOST_FORECAST_POINTS,
  components,
  exponentialSmoothing,
  forecast,
  movingAverage,
} from '#algorithms';
import { isErrorCode } from '#alerting';
import {
  type DecomposeFit,
  type DecomposeRequest,
  type ForecastFit,
  type ForecastRequest,
  MAX_TIME,
  type Readings,
  type SmoothRequest,
  decomposeRowSchema,
  durationMs,
  forecastRowSchema,
  smoothRowSchema,
} from '#domain';
import { tooFew } from './outcomes.js';
import type { SeriesTask } from './per-series.js';

/** Four weeks at a reading every ten seconds. */
const READINGS_FOR_FORECAST = 250_000;
const DEFAULT_WINDOW = 5;
const DEFAULT_ALPHA = 0.3;

const unfitSeason = (season: string) =>
  `does not show a season of ${season}: that takes one and a half seasons, with two readings in each`;

/** A run of codes such as -9999 that lasts to the end would otherwise pass for a new level. */
function withoutErrorCodes({ t, v }: Readings): Readings {
  let previous = NaN;
  const kept = Uint8Array.from(v, (value) => {
    if (isErrorCode(value, previous)) return 0;
    previous = value;
    return 1;
  });
  return kept.includes(0)
    ? { t: t.filter((_, i) => kept[i]), v: v.filter((_, i) => kept[i]) }
    : { t, v };
}

export const forecastTask: SeriesTask<ForecastRequest, ForecastFit> = {
  columns: Object.keys(forecastRowSchema.shape),
  ahead: {
    readings: READINGS_FOR_FORECAST,
    rows: ({ horizon }) => (typeof horizon === 'number' ? horizon : MOST_FORECAST_POINTS),
  },
  fit({ horizon, season }, readings, raw) {
    const count = readings.t.length;
    const measured = withoutErrorCodes(readings);
    if (measured.t.length < MIN_FORECAST_READINGS)
      return tooFew(measured.t.length, MIN_FORECAST_READINGS);
    const made = forecast(
      measured,
      typeof horizon === 'number' ? { steps: horizon } : { ms: durationMs(horizon) },
      {
        after: raw.t.at(-1),
        seasonMs: season === 'none' ? null : season ? durationMs(season) : undefined,
      },
    );
    if (!made) return 'has too few evenly spaced readings since its last long gap';
    if (season && season !== 'none' && made.seasonMs === null)
      return `${unfitSeason(season)}, and a horizon of at most 400 seasons`;
    if (!(made.t.at(-1)! <= MAX_TIME)) return 'would be forecast past the year 9999';
    const { t, v, lower, upper, ...how } = made;
    const outliers = made.outliers + count - measured.t.length;
    return {
      columns: { t, v, lower, upper },
      fit: { ...how, outliers, readings: count, rejected: raw.t.length - count },
    };
  },
};

export const smoothTask: SeriesTask<SmoothRequest, object> = {
  columns: Object.keys(smoothRowSchema.shape),
  fit({ method, align, window = DEFAULT_WINDOW, alpha = DEFAULT_ALPHA }, { t, v }) {
    if (t.length === 0) return tooFew(0, 1);
    const smoothed =
      method === 'exponential'
        ? exponentialSmoothing(v, alpha)
        : movingAverage(v, {
            window,
            weighted: method === 'weighted',
            centred: align === 'centred',
          });
    return { columns: { t, v, smoothed }, fit: {} };
  },
};

export const decomposeTask: SeriesTask<DecomposeRequest, DecomposeFit> = {
  columns: Object.keys(decomposeRowSchema.shape),
  fit({ season: given }, { t, v }) {
    if (t.length < 3) return tooFew(t.length, 3);
    const parts = components({ t, v }, given ? durationMs(given) : undefined);
    if (!parts) return unfitSeason(given!);
    const { trend, season, remainder, ...fit } = parts;
    return { columns: { t, v, trend, season, remainder }, fit };
  },
};
