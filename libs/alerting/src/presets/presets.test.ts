import { describe, expect, it } from 'vitest';
import { presetSchema } from '#domain';
import { Site, noisy } from '../../rig.js';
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
