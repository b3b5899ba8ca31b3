import fc from 'fast-check';
import { expect, it } from 'vitest';
import { timeSchema } from './fields.js';
import { matches, selects } from './matching.js';
import { DEFAULT_SOURCE_TAGS, sourceOf } from './series.js';
import { durationMs, formatDuration } from './time.js';

it.each([
  [{ station: 'mill', depth: '2' }, { station: 'mill' }],
  [
    { instance: 'vm1', host: 'h', site: 's', core: '0' },
    { host: 'h', instance: 'vm1', site: 's' },
  ],
  [{ host: 'h', device: 'sda' }, { host: 'h' }],
  [
    { z: '1', a: '2' },
    { a: '2', z: '1' },
  ],
])('names the source of %j', (tags, source) => {
  expect(sourceOf(tags, DEFAULT_SOURCE_TAGS)).toBe(JSON.stringify(source));
});

it('matches globs as a regular expression would', () => {
  const text = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
  fc.assert(
    fc.property(text('a', '😀', '*', '?'), text('a', '😀', '*'), (glob, subject) => {
      expect(matches({ glob }, subject)).toBe(
        new RegExp(`^${glob.replaceAll('?', '.').replaceAll('*', '.*')}$`, 'u').test(subject),
      );
    }),
    { numRuns: 2000 },
  );
});

it('selects by every condition, and never by a missing tag', () => {
  const series = { metric: 'cpu', tags: { host: 'a' } };
  expect(selects({ metric: ['cpu', 'mem'], tags: { host: { glob: '*' } } }, series)).toBe(true);
  expect(selects({ metric: 'cpu', tags: { host: 'b' } }, series)).toBe(false);
  expect(selects({ tags: { constructor: { glob: '*' } } }, series)).toBe(false);
});

it('reads times and durations', () => {
  expect(
    [-5, '-5', '1970-01-02', '1970-01-01T01:00:00+01:00'].map((t) => timeSchema.parse(t)),
  ).toEqual([-5, -5, 86_400_000, 0]);
  expect(timeSchema.parse('1970-01-01T01:02+01:00')).toBe(120_000);
  expect(timeSchema.safeParse('2024-01-01T00:00').success).toBe(false);
  expect(timeSchema.safeParse('2024-01-01T00:00:00').error?.message).toContain(
    'with Z or an offset',
  );
  expect(['250ms', '90s', '1h30m'].map(durationMs)).toEqual([250, 90_000, 5_400_000]);
  expect([0, 1000, 90_000, 2_700_000].map(formatDuration)).toEqual([
    '0 ms',
    '1 s',
    '90 s',
    '45 min',
  ]);
});
