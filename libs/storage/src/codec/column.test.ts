import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { openStore } from '../../../../test/support/store.js';
import { decodeColumn, encodeColumn } from './column.js';
import { decodeSeriesIds, encodeSeriesIds } from './series-ids.js';

const finite = fc.double({ noNaN: true, noDefaultInfinity: true });

/** A walk in steps of any width, with any number of decimals. */
const walk = fc
  .tuple(
    fc.integer({ min: 0, max: 22 }),
    fc.integer({ min: 0, max: 51 }),
    fc.integer({ min: -1e9, max: 1e9 }),
    fc.array(fc.double({ min: -1, max: 1, noNaN: true }), { maxLength: 90, size: 'max' }),
  )
  .map(([decimals, bits, start, steps]) =>
    steps.map((step, i) =>
      Number(`${start + 1000 * i + Math.round(step * 2 ** bits)}e-${decimals}`),
    ),
  );

const extremes = fc.array(
  fc.constantFrom(
    0,
    -0,
    2 ** 50,
    -(2 ** 50),
    2 ** 53,
    Number.MAX_VALUE,
    Number.MIN_VALUE,
    0.1 + 0.2,
  ),
);
const edges = fc.array(fc.constantFrom(2 ** 50, -(2 ** 50), 0), { maxLength: 70, size: 'max' });
const column = fc
  .array(fc.oneof({ arbitrary: walk, weight: 4 }, fc.array(finite), extremes, edges), {
    maxLength: 5,
  })
  .map((parts) => Float64Array.from(parts.flat()));

describe('a column', () => {
  it('comes back bit for bit', () => {
    fc.assert(
      fc.property(column, fc.boolean(), (values, seekable) => {
        expect(decodeColumn(encodeColumn(values, seekable), values.length)).toEqual(values);
      }),
      { numRuns: 2000 },
    );
  });

  it('reads the same in SQL, whole or by the slice', async () => {
    const { db } = await openStore();
    const inSql = async (data: Buffer, start: number, stop: number) => {
      const rows = await db.query<{ v: number }>('SELECT unnest(decode_column($1, $2, $3)) AS v', [
        data,
        start,
        stop,
      ]);
      return Float64Array.from(rows, ({ v }) => v);
    };
    await fc.assert(
      fc.asyncProperty(column, fc.nat(), fc.nat(), async (values, a, b) => {
        expect(await inSql(encodeColumn(values), 0, values.length)).toEqual(values);
        const [start, stop] = [a, b].map((n) => n % (values.length + 1)).sort((x, y) => x - y);
        expect(await inSql(encodeColumn(values, true), start, stop)).toEqual(
          values.slice(start, stop),
        );
      }),
      { numRuns: 300 },
    );
  });

  it('keeps the bytes of format 1', () => {
    const values = Float64Array.of(2.83, 2.98, 2.97, -0.5);
    expect(decodeColumn(Buffer.from('01822282034b010900d42a4d0b', 'hex'), 4)).toEqual(values);
  });

  it('spends a byte on 32 regular times, and under one on a slowly changing value', () => {
    const times = Float64Array.from({ length: 8192 }, (_, i) => 1.7e12 + 900_000 * i);
    const values = times.map((_, i) => Number((10 + Math.sin(i / 50)).toFixed(2)));
    expect(encodeColumn(times).length).toBeLessThan(8192 / 32 + 20);
    expect(encodeColumn(values).length).toBeLessThan(8192 / 2);
  });

  it('refuses an unknown format and a wrong length', () => {
    const data = encodeColumn(Float64Array.of(1, 5, 2));
    expect(() => decodeColumn(Buffer.of(9, ...data.subarray(1)), 3)).toThrow('unknown encoding 9');
    expect(() => decodeColumn(data.subarray(0, -1), 3)).toThrow('damaged');
  });
});

it('finds a series id in SQL only where it is', async () => {
  const { db } = await openStore();
  const id = fc.oneof(fc.integer({ min: 1, max: 300 }), fc.integer({ min: 1, max: 2 ** 28 - 1 }));
  await fc.assert(
    fc.asyncProperty(fc.uniqueArray(id), id, async (ids, other) => {
      const data = encodeSeriesIds(ids);
      expect(decodeSeriesIds(data)).toEqual(ids);
      const rows = await db.query<{ at: number }>(
        'SELECT position(encode_series_id(unnest($2::int4[])) IN $1::bytea) AS at',
        [data, [...ids, other]],
      );
      expect(rows.map(({ at }) => (at > 0 ? (at - 1) / 4 : -1))).toEqual([
        ...ids.keys(),
        ids.indexOf(other),
      ]);
    }),
  );
});
