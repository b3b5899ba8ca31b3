import { describe, expect, it } from 'vitest';
import { presetSchema } from '#domain';
import { Site, noisy } from '../../rig.js';
import { Knowledge } from '../rule/knowledge.js';
import { PRESETS } from './index.js';

describe.each(Object.entries(PRESETS))('the %s preset', (_, preset) => {
  it('can be copied into a rule as it is', () => {
    expect(presetSchema.parse(preset)).toEqual(preset);
  });

  it('refers only to its own roles, and gives no name to two', () => {
    const sensors = Object.values(preset);
    const referred = sensors.flatMap(({ confirmedBy = [], unreliableWhen = [] }) =>
      [...confirmedBy, ...unreliableWhen].map(({ metric }) => metric),
    );
    const names = [...Object.keys(preset), ...sensors.flatMap(({ aliases = [] }) => aliases)];
    expect(referred.filter((role) => !(role in preset))).toEqual([]);
    expect(new Set(names).size).toBe(names.length);
  });
});

it.each([
  ['weather', 'air_temp', 'rh', 20],
  ['building', 'temperature', 'co2', 90],
  ['host', 'cpu', 'load1', 90],
])('under %s, confirms a jump in %s by %s', (preset, metric, sibling, moved) => {
  const site = new Site({ preset, select: { metric } });
  site.after({ [metric]: noisy(50, 15), [sibling]: noisy(50, 50) });
  site.stream({ [metric]: [45], [sibling]: [moved] });
  expect(site.sent).toEqual([`${metric} firing confirmed @0`]);
});

it.each([
  ['Turb [NTU]', 'NTU', 'turbidity'],
  ['Gage height (ft)', 'ft', 'level'],
  ['Water Temp, °C (LGR S/N: 1)', '°C', 'temperature'],
  ['Temp [deg C]', 'deg C', 'temperature'],
  ['ODO mg/L', 'mg/L', 'oxygen'],
  ['Water level', null, 'level'],
  ['Temp [°F]', '°F', undefined],
  ['pH [mV]', 'mV', undefined],
  ['Temp, air [°C]', '°C', undefined],
  ['Turb [2]', null, undefined],
])('takes the heading %s, in %s, for the role %s', (metric, unit, role) => {
  const knowledge = new Knowledge({ preset: 'river' });
  const series = { metric, unit, tags: {} };
  const played = Object.keys(PRESETS.river).filter(
    (name) => knowledge.named({ metric: name }, [series]).length > 0,
  );
  expect(played).toEqual(role ? [role] : []);
  expect(knowledge.sensorOf(series, false).confirmedBy).toBe(PRESETS.river[role]?.confirmedBy);
});
