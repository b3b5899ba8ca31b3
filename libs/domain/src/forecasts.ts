export const FORECAST_REQUESTS = [] as const;
