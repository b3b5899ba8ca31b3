import fc from 'fast-check';
import { expect, it } from 'vitest';
import { openStore } from '../../../../test/support/store.js';
import { decodeCells, encodeCells } from './cells.js';

const decimals = fc
  .tuple(
    fc.constantFrom(0, -7, 1.7e12, -(2 ** 53), 2 ** 53 - 300, 1e300),
    fc.constantFrom(0, 255, 256, 2 ** 16, 2 ** 24, 2 ** 31 - 1, 2 ** 31, 2 ** 40),
    fc.constantFrom(1, 100, 1e9, 1e10),
  )
  .chain(([least, span, scale]) =>
    fc.array(
      fc
        .oneof(fc.nat(Math.min(span, 2 ** 31 - 1)), fc.constantFrom(0, span))
        .map((n) => (least + n) / scale),
      { minLength: 1 },
    ),
  );
const double = fc.oneof(
  fc.double({ noNaN: true, noDefaultInfinity: true }),
  fc.constantFrom(0, -0, 1),
);
const column = fc.oneof({ arbitrary: decimals, weight: 3 }, fc.array(double, { minLength: 1 }));

it('gives back any stretch of a column exactly, in SQL too', async () => {
  const { db } = await openStore();
  await fc.assert(
    fc.asyncProperty(column, fc.nat(), async (values, n) => {
      const data = encodeCells(new Float64Array(values));
      const start = n % values.length;
      const wanted = values.slice(start);
      expect([...decodeCells(data, new Float64Array(wanted.length), start)]).toEqual(wanted);
      const rows = await db.query('SELECT decode_cells($1, $2, $3) AS v', [
        data,
        start,
        values.length,
      ]);
      expect(rows).toEqual([{ v: wanted }]);
    }),
    { numRuns: 500 },
  );
});

it('takes the fewest whole bytes that hold the range', () => {
  const widthOf = (...values: number[]) => encodeCells(new Float64Array(values))[0];
  expect([widthOf(1.7e12, 1.7e12), widthOf(1, 3.55), widthOf(1, 3.56), widthOf(1 / 3)]).toEqual([
    0, 1, 2, 8,
  ]);
});
