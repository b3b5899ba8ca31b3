import { describe, expect, it } from 'vitest';
import { ruleRequestSchema, ruleSetSchema } from './rules.js';

const rule = { name: 'muddy', select: { metric: 'turbidity' }, when: { above: 25 } };
const faultsOf = (fields: object) =>
  ruleRequestSchema
    .safeParse({ ...rule, ...fields })
    .error?.issues.map(({ path }) => path.join('.'));

describe('a rule', () => {
  it.each([
    { clear: 25 },
    { when: { below: 5 }, clear: 6 },
    { when: { outside: [6, 9] }, clear: [6.5, 8.5] },
    { when: { silent: '10m' }, overrides: [{ when: { silent: true } }] },
    { preset: 'river', roles: { level: 'h' } },
    { overrides: [{ season: { from: '11-01', to: '02-29' }, when: { below: 0 }, clear: 1 }] },
  ])('accepts %j', (fields) => {
    expect(faultsOf(fields)).toBeUndefined();
  });

  it.each([
    ['when', { when: {} }],
    ['when', { when: { above: 1, below: 0 } }],
    ['when.outside', { when: { outside: [9, 6] } }],
    ['when.rises.by', { when: { rises: { by: 0, within: '1h' } } }],
    ['clear', { clear: 26 }],
    ['clear', { when: { outside: [6, 9] }, clear: 7 }],
    ['clear', { when: { anomaly: true }, clear: 1 }],
    ['roles', { roles: { level: 'h' } }],
    ['preset', { preset: 'lake' }],
    ['sensor.range', { sensor: { range: { min: 5, max: 5 } } }],
    ['sensor.unreliableWhen.0', { sensor: { unreliableWhen: [{ metric: 'temp', name: 'ice' }] } }],
    ['overrides.0.when', { overrides: [{ when: { silent: true } }] }],
    ['overrides.0.season.to', { overrides: [{ season: { from: '01-01', to: '02-30' } }] }],
    ['overrides.0.sensor', { overrides: [{ season: { from: '01-01', to: '02-01' }, sensor: {} }] }],
  ])('is refused at %s for %j', (path, fields) => {
    expect(faultsOf(fields)).toEqual([path]);
  });

  it('cannot share its name with another of its set', () => {
    expect(ruleSetSchema.safeParse({ rules: [rule, rule] }).error?.issues).toMatchObject([
      { path: ['rules', 1, 'name'], message: 'is used twice' },
    ]);
  });
});
