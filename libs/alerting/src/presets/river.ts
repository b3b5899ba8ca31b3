import type { Preset } from '#domain';

const ice = { metric: 'temperature', below: 0.3, name: 'ice' };

/** Level and discharge have no bounds, as gauges differ in unit and datum. */
export const river: Preset = {
  turbidity: {
    aliases: ['turb', 'turbidity_ntu', 'turbidity_fnu'],
    unit: 'NTU',
    range: { min: -5, max: 4000 },
    possible: { min: -50 },
    confirmedBy: [
      { metric: 'level', moves: 'with' },
      { metric: 'discharge', moves: 'with' },
    ],
    unreliableWhen: [ice],
  },
  level: {
    aliases: ['stage', 'water_level', 'gauge_height', 'gage_height', 'depth'],
    confirmedBy: [
      { metric: 'turbidity', moves: 'with' },
      { metric: 'discharge', moves: 'with' },
    ],
    unreliableWhen: [ice],
  },
  discharge: {
    aliases: ['flow', 'streamflow'],
    confirmedBy: [{ metric: 'turbidity', moves: 'with' }],
    unreliableWhen: [ice],
  },
  temperature: {
    aliases: ['temp', 'water_temperature', 'water_temp'],
    unit: '°C',
    range: { min: -5, max: 50 },
    possible: { min: -60, max: 150 },
    fastestChange: { by: 20, within: '1h' },
  },
  conductivity: {
    aliases: ['cond', 'specific_conductance', 'spcond'],
    possible: { min: -10 },
    confirmedBy: [
      { metric: 'level', moves: 'either' },
      { metric: 'ph', moves: 'either' },
    ],
    unreliableWhen: [ice],
  },
  ph: {
    range: { min: 2, max: 12 },
    possible: { min: -2, max: 16 },
    confirmedBy: [{ metric: 'conductivity', moves: 'either' }],
  },
  oxygen: {
    aliases: ['do', 'dissolved_oxygen', 'odo'],
    unit: 'mg/L',
    range: { min: -0.5, max: 50 },
    possible: { min: -5 },
    confirmedBy: [{ metric: 'ph', moves: 'with' }],
  },
};
