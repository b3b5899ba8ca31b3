// Arbitrary readings for property tests.
import fc from 'fast-check';
import { flat, noisy, ramp } from './rig.js';

export const tame = fc.integer({ min: -20, max: 500 });

/** A baseline, and then stretches that are calm, flat, missing, sloping or arbitrary. */
export function column(values: fc.Arbitrary<number>, baselines = [1, 20, 80]) {
  const count = fc.integer({ min: 1, max: 15 });
  const stretch = fc.oneof(
    count.map((n) => noisy(n, 10)),
    fc.tuple(count, values).map(([n, value]) => flat(n, value)),
    count.map((n) => flat(n, NaN)),
    fc.tuple(count, tame).map(([n, to]) => ramp(n, 10, to)),
    fc.array(values, { maxLength: 6 }),
  );
  return fc
    .tuple(fc.constantFrom(...baselines), fc.array(stretch, { maxLength: 10 }))
    .map(([baseline, stretches]) => [...noisy(baseline, 10), ...stretches.flat()]);
}
