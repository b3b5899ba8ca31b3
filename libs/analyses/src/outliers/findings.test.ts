import { expect, it } from 'vitest';
import { normalUpperQuantile, seededRandom } from '#algorithms';
import { runInMemory } from '../../../../test/support/memory-runs.js';

const random = seededRandom('findings');
const normal = () => normalUpperQuantile(random());
const generate = (count: number, next: (i: number) => number) =>
  Array.from({ length: count }, (_, i) => next(i));
const daily = (count: number) =>
  generate(count, (i) => 20 + 5 * Math.sin((i * Math.PI) / 48) + normal() / 5);

/** Each finding's type and readings, in time order. */
async function findings(v: number[], request = {}, blockSize?: number) {
  const stored = { metric: 'm', v, t: v.map((_, i) => i) };
  const { summary } = await runInMemory({ kind: 'rank', ...request }, [stored], blockSize);
  return summary.findings
    .sort((a, b) => a.from - b.from)
    .map(({ type, from, to }) => `${type} ${from}-${to}`);
}

it('joins neighbouring outliers, and follows an excursion until it is back', async () => {
  const v = daily(5000).with(0, 90).with(500, 60).with(503, -30).with(4999, 70);
  for (let i = 2000; i < 2040; i++) v[i] += 50;
  expect(await findings(v)).toEqual([
    'outlier 0-1',
    'outlier 500-504',
    'outlier 2000-2040',
    'outlier 4999-5000',
  ]);
});

it('finds each of ten spikes, but not those that come every hour', async () => {
  const spiked = (every: number) => daily(2000).map((v, i) => (i % every === 30 ? v + 15 : v));
  expect(await findings(spiked(200))).toHaveLength(10);
  expect(await findings(spiked(60))).toEqual([]);
});

it.each([
  [12, 50],
  [100, 25],
  [300, 25],
])('finds among %d readings of 10 ± 1 one of %d', async (count, spike) => {
  expect(await findings(generate(count, () => 10 + normal()).with(7, spike))).toEqual([
    'outlier 7-8',
  ]);
});

it('finds a spike in a short flat series', async () => {
  expect(await findings(generate(30, () => 10).with(7, 50))).toEqual(['outlier 7-8']);
});

it('finds a great spike, though lesser ones lead up to it', async () => {
  const v = generate(3000, normal);
  for (let n = 0; n < 11; n++) v[200 * n + 100] = 5 * 1.25 ** n;
  expect(await findings(v)).toContain('outlier 2100-2101');
});

it('finds stretches whole, however they are cut', async () => {
  const v = daily(60_000).fill(21, 1000, 1024).fill(19, 30_000, 55_000).fill(80, 16_382, 16_387);
  const expected = ['frozen 1000-1024', 'outlier 16382-16387', 'frozen 30000-55000'];
  expect(await findings(v)).toEqual(expected);
  expect(await findings(v, { shards: 9 }, 777)).toEqual(expected);
  expect(await findings(v, { method: 'knn', shards: 3 })).toEqual(expected);
  expect(await findings(v, { on: 'value', samples: 1, findings: true })).toEqual(expected);
});

it('finds a sensor that fell to zero and stayed', async () => {
  expect(await findings(daily(900).fill(0, 700))).toEqual(['frozen 700-900', 'outlier 700-701']);
});

let isOn = false;
const switched = (staysOn: number, turnsOn: number) =>
  (isOn = random() < (isOn ? staysOn : turnsOn));

it.each(
  Object.entries({
    noise: normal,
    'a constant': () => 7,
    'a coarse sensor': (i) => Math.round(3 * Math.sin(i / 200) + normal() / 10),
    sunlight: (i) => Math.max(Math.sin((i * Math.PI) / 48), 0) * (500 + 100 * random()),
    rain: () => (switched(0.9, 0.003) ? Math.ceil(-3 * Math.log(random())) / 5 : 0),
    'a pump that is often off': () => (switched(0.98, 0.02) ? 50 + normal() : 0),
    'a set point': (i) => 18 + (Math.floor(i / 700) % 3),
  }),
)('finds nothing in %s', async (_, next) => {
  expect(await findings(generate(20_000, next))).toEqual([]);
});
