import fc from 'fast-check';
import { expect, it } from 'vitest';
import { isRepeatedAt, viewOf } from './spellings.js';

it('tells a repeat from a change in any one byte', () => {
  const bytes = fc.array(fc.constantFrom(0x61, 0x7f, 0xc3), {
    minLength: 1,
    maxLength: 40,
    size: 'max',
  });
  fc.assert(
    fc.property(bytes, fc.nat(), (name, change) => {
      const source = viewOf(Buffer.from([1, ...name]));
      const isIn = (body: number[]) =>
        isRepeatedAt(source, 1, name.length, viewOf(Buffer.from([2, 2, ...body])), 2);
      expect([isIn(name), isIn(name.with(change % name.length, 0x62))]).toEqual([true, false]);
    }),
    { numRuns: 500 },
  );
});
