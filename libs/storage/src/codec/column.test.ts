import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { openStore } from '../../../../test/support/store.js';
import { ColumnReader, decodeColumn, encodeColumn } from './column.js';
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
/** Times or a counter: a usual step in some unit, with jitter, rests and gaps. */
const ramp = fc
  .tuple(
    fc.integer({ min: -1e12, max: 1e12 }),
    fc.constantFrom(1, 25, 1000, -3),
    fc.array(fc.tuple(fc.constantFrom(1, 1, 2, 70, 600), fc.constantFrom(0, 59, 60, 61, 1e6)), {
      maxLength: 6,
    }),
  )
  .map(([start, unit, runs]) =>
    runs.flatMap(([count, step]) => Array.from({ length: count }, () => (start += unit * step))),
  );
const column = fc
  .array(fc.oneof({ arbitrary: walk, weight: 4 }, ramp, fc.array(finite), extremes, edges), {
    maxLength: 5,
  })
  .map((parts) => Float64Array.from(parts.flat()));

/** A column and a stretch of it. */
const cases = fc.tuple(column, fc.nat(), fc.nat()).map(([values, ...picks]) => {
  const [start, stop] = picks.map((n) => n % (values.length + 1)).sort((x, y) => x - y);
  return { values, data: encodeColumn(values), start, stop };
});

/** A column's bytes with a few replaced, and perhaps cut short. */
const mutants = fc
  .tuple(
    cases,
    fc.array(fc.tuple(fc.nat(), fc.constantFrom(1, 4, 64, 128, 255)), { maxLength: 4 }),
    fc.option(fc.nat(), { freq: 2 }),
  )
  .map(([{ values, data }, flips, cut]) => {
    const bad = Buffer.from(data.subarray(0, cut === null ? Infinity : cut % data.length));
    // Half of the flips go to the first bytes, where the counts and sizes are.
    for (const [at, bits] of flips) bad[at % (at % 2 ? bad.length : 12)] ^= bits;
    return { count: values.length, data, bad };
  });

function withChecksum(body: Buffer): Buffer {
  const data = Buffer.concat([body, Buffer.alloc(4)]);
  data.writeUInt32BE(crc32(body), body.length);
  return data;
}

describe('a column', () => {
  it('comes back bit for bit, whole or by the stretch', () => {
    fc.assert(
      fc.property(cases, ({ values, data, start, stop }) => {
        const out = new Float64Array(values.length);
        const reader = new ColumnReader(data, values.length);
        reader.read(start, stop, out, start);
        reader.read(stop, values.length, out, stop);
        reader.read(0, start, out);
        const whole = decodeColumn(data, values.length);
        for (const decoded of [out, whole])
          expect(Buffer.compare(Buffer.from(decoded.buffer), Buffer.from(values.buffer))).toBe(0);
      }),
      { numRuns: 2000 },
    );
  });

  it('reads the same in SQL, whole or by the stretch', async () => {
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
      fc.asyncProperty(cases, async ({ values, data, start, stop }) => {
        expect(await inSql(data, 0, values.length)).toEqual(values);
        expect(await inSql(data, start, stop)).toEqual(values.slice(start, stop));
      }),
      { numRuns: 200 },
    );
  });

  it('keeps the bytes of format 1', () => {
    const values = Float64Array.of(2.83, 2.98, 2.97, -0.5);
    expect(decodeColumn(Buffer.from('01040808b6040f3d020b5018e1a48b', 'hex'), 4)).toEqual(values);
  });

  it('spends almost nothing on regular times, and few bits on slow values or whole seconds', () => {
    const times = Float64Array.from({ length: 8192 }, (_, i) => 1.7e12 + 900_000 * i);
    const values = times.map((_, i) => Number((10 + Math.sin(i / 50)).toFixed(2)));
    expect(encodeColumn(times).length).toBeLessThan(20);
    expect(encodeColumn(values).length).toBeLessThan(8192 / 3);
    expect(encodeColumn(times.map((t, i) => t + 1000 * (i % 3))).length).toBeLessThan(8192 / 2);
  });

  it('refuses an unknown format and a wrong count', () => {
    const data = encodeColumn(Float64Array.of(1, 5, 2));
    const later = withChecksum(Buffer.of(9, ...data.subarray(1, -4)));
    expect(() => decodeColumn(later, 3)).toThrow('unknown encoding 9');
    for (const count of [2, 4, 2 ** 40])
      expect(() => decodeColumn(data, count)).toThrow(`holds 3 values, not ${count}`);
  });

  it('refuses any change to its bytes', () => {
    fc.assert(
      fc.property(mutants, ({ count, data, bad }) => {
        fc.pre(!bad.equals(data));
        expect(() => decodeColumn(bad, count)).toThrow('damaged: the checksum does not match');
      }),
      { numRuns: 500 },
    );
  });

  it('ends with values or a clear error, even when the checksum fits the damage', () => {
    fc.assert(
      fc.property(mutants, ({ count, bad }) => {
        let outcome;
        try {
          outcome = `${decodeColumn(withChecksum(bad.subarray(0, -4)), count).length} values`;
        } catch (error) {
          outcome = error.message;
        }
        expect(outcome).toMatch(new RegExp(`^(${count} values$|Stored readings )`));
      }),
      { numRuns: 2000 },
    );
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
