// The models that compete for a series, under the names that summaries give them.
import { autoregression } from './autoregression.js';
import { lastValue, smoothedLevel, usualLevel } from './level.js';
import { type Model, onLogs } from './model.js';
import { adjusted, analogues, lastSeason } from './seasonal.js';
import { drift, longLine, recentLine } from './trend.js';

const lagsOf = (lags: number[]) => [...new Set(lags.map(Math.round))].filter((lag) => lag > 1);

function plainModels(horizon: number): Record<string, Model> {
  return {
    'last value': lastValue,
    'exponential smoothing': smoothedLevel(0.2),
    'usual level': usualLevel,
    drift,
    'recent line': recentLine,
    'long line': longLine,
    autoregression: autoregression(0, {
      lags: [2, 3, 4, 6],
      profiles: [0.2, 0.05, 0.005].map((alpha) => ({ cycle: 1, alpha })),
      halfLife: Math.max(10 * horizon, 300),
    }),
  };
}

function seasonalModels(m: number, isDaily: boolean): Record<string, Model> {
  const week = 7 * m;
  const profiles = [
    ...(isDaily ? [{ cycle: week, alpha: 0.4 }] : []),
    ...[1, 0.5, 0.15].map((alpha) => ({ cycle: m, alpha })),
  ];
  const halfLife = 14 * Math.max(m, 24);
  const withinSeason = Array.from({ length: 12 }, (_, i) => ((i + 1) * m) / 12);
  const otherWeekday = isDaily ? 1.3 : 1;
  return {
    'seasonal naive': lastSeason(m),
    'last value': lastValue,
    'recent line': recentLine,
    'seasonal drift': lastSeason(m, true),
    'season and level': adjusted(m, smoothedLevel(0.2)),
    'season and line': adjusted(m, longLine),
    'similar seasons': onLogs(analogues(m, { every: m, count: 7, lasting: 0.7, otherWeekday })),
    'similar seasons, fading': onLogs(
      analogues(m, { every: m, count: 5, lasting: 0.3, otherWeekday }),
    ),
    'profile regression': autoregression(m, { lags: [2, 3], profiles, offset: true, halfLife }),
    'profile regression on logs': onLogs(
      autoregression(m, { lags: [2, 3], profiles, offset: true, halfLife }),
    ),
    autoregression: onLogs(
      autoregression(m, {
        lags: lagsOf([
          2,
          3,
          4,
          ...withinSeason,
          m - 1,
          m + 1,
          m + 2,
          2 * m - 1,
          2 * m,
          2 * m + 1,
          3 * m,
        ]),
        halfLife: halfLife / 2,
      }),
    ),
    ...(isDaily && {
      'recent weeks': analogues(m, { every: week, count: 3, lasting: 0 }),
      'weekly autoregression': onLogs(
        autoregression(m, {
          lags: lagsOf([
            2,
            3,
            m - 1,
            week - 1,
            week + 2,
            ...[1, 2, 3, 4, 5, 6, 7].flatMap((days) => [days * m, days * m + 1]),
          ]),
          halfLife,
        }),
      ),
    }),
  };
}

/** The first is the naive model that the others are measured against. */
export function modelsFor(period: number, isDaily: boolean, horizon: number): [string, Model][] {
  return Object.entries(period ? seasonalModels(period, isDaily) : plainModels(horizon));
}
