// Average precision of multivariate sampling, against figures measured with numpy.
import { expect, it } from 'vitest';
import { runInMemory } from './support/memory-runs.js';
import { hasReferenceTables, referenceTable } from './support/reference.js';

// Each of UCI's tables has columns of numbers, then `outlier`.
it.skipIf(!hasReferenceTables).each([
  ['ionosphere', 0.875],
  ['pima', 0.498],
  ['wdbc', 0.611],
])('ranks %s as well as sampling should', async (name, expected) => {
  const [header, ...lines] = referenceTable(`${name}.csv`)
    .trim()
    .split('\n')
    .map((line) => line.split(','));
  const times = lines.map((_, i) => i);
  const stored = header
    .slice(0, -1)
    .map((metric, c) => ({ metric, t: times, v: lines.map((line) => Number(line[c])) }));
  let sum = 0;
  for (let seed = 0; seed < 200; seed++) {
    const { rows } = await runInMemory(
      { kind: 'rank', multivariate: true, on: 'value', samples: 1, top: 'all', seed },
      stored,
    );
    const places = rows.flatMap(({ t }, place) => (Number(lines[t].at(-1)) ? [place + 1] : []));
    sum += places.reduce((all, place, hits) => all + (hits + 1) / place, 0) / places.length;
  }
  expect(Math.abs(sum / 200 - expected)).toBeLessThan(0.015);
});
