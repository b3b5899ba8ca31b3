import { perSeries } from './per-series.js';
import { regress } from './regress.js';
import { decomposeTask, forecastTask, smoothTask } from './tasks.js';

export const FORECAST_ANALYSES = {
  forecast: perSeries(forecastTask),
  smooth: perSeries(smoothTask),
  decompose: perSeries(decomposeTask),
  regress,
};
