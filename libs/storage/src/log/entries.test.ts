import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Batch, seriesKey } from '#domain';
import { decodeEntry, toEntries } from './entries.js';
import { readingsAt } from './grouping.js';

/** A parser lists a series once for each spelling, such as each order of its tags. */
const SPELLED = [1, 2, 1, 3, 2].map((id) => ({ id, partition: id % 2 }));

it('keeps the last value written for a time, however its series was spelled', () => {
  const reading = fc.tuple(fc.nat(SPELLED.length - 1), fc.nat(3));
  fc.assert(
    fc.property(fc.array(fc.array(reading), { maxLength: 3 }), (requests) => {
      const written = new Map<string, number>();
      let value = 0;
      const batches = requests.map((readings) => {
        const batch = new Batch();
        for (const { id } of SPELLED) batch.addSeries(seriesKey(`m${id}`, {}));
        for (const [spelling, t] of readings) {
          batch.add(spelling, t, ++value);
          written.set(`${SPELLED[spelling].id} at ${t}`, value);
        }
        return { batch, places: SPELLED };
      });

      const stored = new Map<string, number>();
      for (const entry of toEntries(batches).map(decodeEntry))
        entry.ids.forEach((id, i) => {
          const { t, v } = readingsAt(entry, i);
          t.forEach((time, at) => stored.set(`${id} at ${time}`, v[at]));
        });
      expect(stored).toEqual(written);
    }),
  );
});
