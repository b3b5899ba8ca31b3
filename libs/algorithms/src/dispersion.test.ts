import fc from 'fast-check';
import { expect, it } from 'vitest';
import {
  arrivalTime,
  arrivedShare,
  heightDownstream,
  peakDownstream,
  travelOver,
} from './dispersion.js';

/** The closed form for one unit released at x = 0 in an instant. */
const released = (x: number, v: number, D: number, t: number) =>
  (x / Math.sqrt(4 * Math.PI * D * t ** 3)) * Math.exp(-((x - v * t) ** 2) / (4 * D * t));

const reaches = fc.record({
  x: fc.integer({ min: 100, max: 200_000 }),
  v: fc.integer({ min: 5, max: 300 }).map((n) => n / 100),
  D: fc.integer({ min: 1, max: 500 }),
});

// ½ erfc((x − vt) / 2√Dt) + ½ exp(vx / D) erfc((x + vt) / 2√Dt), by SciPy.
it.each([
  [100, 0.1, 5, 200, 0.06375356752],
  [100, 0.1, 5, 1000, 0.668102001223],
  [100, 0.1, 5, 6000, 0.995150117866],
  [5000, 0.5, 30, 8000, 0.085230954035],
  [5000, 0.5, 30, 10000, 0.530719765824],
  [5000, 0.5, 30, 13000, 0.962485586361],
  [80000, 1.5, 10, 53000, 0.315898778021],
])('gives the Ogata-Banks solution at x = %d, v = %d, D = %d, t = %d', (x, v, D, t, share) => {
  expect(arrivedShare(travelOver(x, v, D), t)).toBeCloseTo(share, 10);
});

it('turns a brief pulse into the closed form for a sudden release, and finds its peak', () => {
  fc.assert(
    fc.property(reaches, fc.integer({ min: 2, max: 98 }), ({ x, v, D }, percent) => {
      const travel = travelOver(x, v, D);
      const mode = (Math.sqrt(9 * D * D + v * v * x * x) - 3 * D) / (v * v);
      const width = Math.min(mode, Math.sqrt(travel.variance)) / 1000;
      const pulse = { edges: [-width / 2, width / 2], heights: [1 / width] };
      const t = arrivalTime(travel, percent / 100);

      expect(arrivedShare(travel, t)).toBeCloseTo(percent / 100, 8);
      expect(heightDownstream(travel, pulse, t) / released(x, v, D, t)).toBeCloseTo(1, 3);
      const { at, height } = peakDownstream(travel, pulse);
      expect(height / released(x, v, D, mode)).toBeCloseTo(1, 2);
      expect(at / mode).toBeCloseTo(1, 1);
    }),
  );
});

it('finds a narrow spike in a long event, and never exceeds the source', () => {
  const heights = Array.from({ length: 100 }, (_, i) => (i === 37 ? 500 : 10));
  const edges = Array.from({ length: 101 }, (_, i) => i * 900);
  const { at, height } = peakDownstream(travelOver(1000, 1, 1), { edges, heights });
  expect(height).toBeCloseTo(500, 6);
  expect(Math.abs(at - (37.5 * 900 + 1000))).toBeLessThan(450);
});
