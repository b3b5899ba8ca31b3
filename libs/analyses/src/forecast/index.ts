export const FORECAST_ANALYSES = {};
