import type { Preset } from '#domain';

/** Temperature has no upper `possible` bound, so that a fire is never taken for a fault. */
export const building: Preset = {
  temperature: {
    aliases: ['temp', 'room_temperature'],
    unit: '°C',
    range: { min: -40, max: 85 },
    possible: { min: -100 },
    // What a DS18B20 probe's driver reports when the probe is unplugged.
    sentinels: [-127],
    confirmedBy: [
      { metric: 'humidity', moves: 'against' },
      { metric: 'co2', moves: 'with' },
    ],
  },
  humidity: {
    aliases: ['rh', 'relative_humidity'],
    unit: '%',
    possible: { min: -5, max: 115 },
    restsAt: [100],
    confirmedBy: [{ metric: 'temperature', moves: 'either' }],
  },
  co2: {
    aliases: ['carbon_dioxide'],
    unit: 'ppm',
    range: { min: 250, max: 10_000 },
    possible: { min: 0 },
    restsAt: [400],
    confirmedBy: [
      { metric: 'occupancy', moves: 'with' },
      { metric: 'humidity', moves: 'with' },
    ],
  },
  occupancy: { aliases: ['people', 'motion'], restsAt: 'any' },
  light: { aliases: ['illuminance', 'lux'], restsAt: 'any' },
  power: { aliases: ['energy'], restsAt: 'any' },
};
