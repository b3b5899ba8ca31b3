import type { Preset } from '#domain';

export const weather: Preset = {
  temperature: {
    aliases: ['temp', 'air_temperature', 'air_temp'],
    unit: '°C',
    range: { min: -60, max: 60 },
    possible: { min: -130, max: 200 },
    fastestChange: { by: 5, within: '1m' },
    confirmedBy: [{ metric: 'humidity', moves: 'against' }],
  },
  humidity: {
    aliases: ['rh', 'relative_humidity'],
    unit: '%',
    possible: { min: -5, max: 115 },
    restsAt: [100],
    confirmedBy: [
      { metric: 'temperature', moves: 'against' },
      { metric: 'rain', moves: 'with' },
    ],
  },
  pressure: {
    aliases: ['air_pressure', 'barometric_pressure'],
    possible: { min: 0 },
    confirmedBy: [{ metric: 'wind', moves: 'either' }],
  },
  wind: {
    aliases: ['wind_speed', 'wspd'],
    possible: { min: -1 },
    confirmedBy: [{ metric: 'pressure', moves: 'either' }],
  },
  rain: {
    aliases: ['precipitation', 'precip', 'rainfall'],
    possible: { min: -1 },
    restsAt: 'any',
    confirmedBy: [{ metric: 'humidity', moves: 'with' }],
  },
  irradiance: {
    aliases: ['solar', 'solar_radiation', 'ghi', 'dni', 'dhi'],
    unit: 'W/m²',
    range: { min: -50, max: 2000 },
    possible: { min: -300 },
  },
};
