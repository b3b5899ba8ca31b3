import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { MIN_TIME, importOptionsSchema, keyOf } from '#domain';
import { EXPORT_FORMATS } from '../export/index.js';
import { readFile } from './index.js';
import { hostFor } from './testing.js';

/** OpenTSDB has 13 digits for a time. */
const LATEST = 1e13 - 1;
const name = fc.oneof(
  fc.string({ minLength: 1 }),
  fc.string({ minLength: 1, unit: 'grapheme' }).filter((text) => !/[\p{Cc}\uFFFD]/u.test(text)),
  fc.constantFrom(
    'NULL',
    '?',
    '#x',
    ' a ',
    "'=a",
    '-1',
    'put',
    'a\nb',
    '2024-01-31',
    'time',
    'e\u0301',
    '%41',
  ),
);
const series = fc.record({
  metric: name,
  tags: fc.dictionary(
    name.filter((text) => text !== '__proto__'),
    name,
    { maxKeys: 2, noNullPrototype: true },
  ),
  t: fc.uniqueArray(fc.oneof(fc.integer(), fc.integer({ min: MIN_TIME, max: LATEST })), {
    minLength: 1,
    maxLength: 3,
  }),
  v: fc.oneof(
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.constantFrom(-9999, -0, 1.234),
  ),
});

it.each(Object.entries(EXPORT_FORMATS))('imports any %s export back', async (_, { write }) => {
  await fc.assert(
    fc.asyncProperty(
      fc.uniqueArray(series, { minLength: 1, maxLength: 4, selector: keyOf }),
      async (all) => {
        const runs = all.map(({ metric, tags, t, v }) => ({
          series: { metric, tags },
          t: Float64Array.from(t),
          v: Float64Array.from(t, () => v),
          flags: '',
        }));
        const file = await buffer(Readable.from(write(Readable.from(runs))));
        const found: unknown[] = [];
        const host = hostFor(async ({ series, index, t, v, length }) => {
          for (let i = 0; i < length; i++) found.push([series[index[i]].key, t[i], v[i]]);
        });
        await readFile([file], importOptionsSchema.parse({}), host);
        expect(found).toEqual(all.flatMap((one) => one.t.map((t) => [keyOf(one), t, one.v])));
      },
    ),
  );
});
