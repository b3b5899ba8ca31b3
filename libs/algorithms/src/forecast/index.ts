// Forecast.
export {};
