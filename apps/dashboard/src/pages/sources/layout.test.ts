import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { layOut, travelTimes } from './layout.js';

const edgesOf = (text: string) =>
  text.split(' ').map(([from, to, ms = 1]) => ({ from, to, travelMs: Number(ms) }));

describe('the diagram of links', () => {
  it('keeps the main stem straight, with a tributary beside it', () => {
    const { stops } = layOut(edgesOf('tc ab bc cd'));
    expect(stops.map(({ key, lane }) => key + lane)).toEqual(['a0', 'b0', 't1', 'c0', 'd0']);
  });

  it('places every source once, and runs no link through another source', () => {
    const place = fc.constantFrom(...'abcdefgh'.split(''));
    const pairs = fc.uniqueArray(
      fc
        .tuple(place, place)
        .filter(([a, b]) => a !== b)
        .map((pair) => pair.join('')),
      { minLength: 1 },
    );
    fc.assert(
      fc.property(pairs, (links) => {
        const { stops, tracks } = layOut(edgesOf(links.join(' ')));
        expect(stops.map(({ key }) => key).sort()).toEqual([...new Set(links.join(''))].sort());
        for (const { from, to, lane } of tracks) {
          const passed = stops.filter(({ row }) => (row - from.row) * (row - to.row) < 0);
          expect(passed.map((stop) => stop.lane)).not.toContain(lane);
        }
      }),
    );
  });

  it('times an event by the quickest way down, even round a circle', () => {
    expect(Object.fromEntries(travelTimes(edgesOf('ab2 ac9 bc3 cd1 da1 xa1'), 'a'))).toEqual({
      b: 2,
      c: 5,
      d: 6,
    });
  });
});
