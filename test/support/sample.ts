// A little of everything that Stillwell stores, for backups and the stored fixtures to carry.
// Old fixtures are checked against it, so add to it, but change nothing that is there.
import { resolve } from 'node:path';
import { type Alert, HOUR, MINUTE } from '#domain';
import type { Api } from './api.js';

export const FIXTURES = resolve('test/fixtures');

const CADENCE_MS = 15 * MINUTE;
const steps = (count: number) => Array.from({ length: count }, (_, i) => i);
const calm = (count: number) => steps(count).map((i) => (500 + ((i * i * 7) % 41)) / 100);

/** One series for each way of encoding: decimals over more than a block, and raw doubles. */
export const SAMPLE_SERIES = [
  {
    metric: 'level',
    tags: { station: 'weir' },
    t: steps(9000).map((i) => Date.UTC(2020, 0) + i * MINUTE),
    v: steps(9000).map((i) => (1200 + (i % 300) + ((i * i) % 7)) / 1000),
  },
  {
    metric: 'température',
    tags: { station: "l'écluse", 深さ: '2m' },
    t: [Date.UTC(1921, 5), -1, 0, 1, Date.UTC(2020, 0) + 123],
    v: [Math.PI, -1 / 3, 1e300, 5e-324, 0],
  },
];

function write(api: Api, key: string, t: number[], v: number[]): Promise<unknown> {
  const lines = v.map((value, i) => `${key} value=${value} ${t[i]}`);
  return api.post('/write?precision=ms', lines.join('\n'));
}

/** Turbidity at the mill, a reading each quarter of an hour up to `end`. */
async function report(api: Api, values: number[], end: number): Promise<void> {
  const t = values.map((_, i) => end - (values.length - 1 - i) * CADENCE_MS);
  await write(api, 'turbidity,station=mill', t, values);
  await api.settle();
}

/** Leaves an event firing, of which the subscriber on `channel` has been told. */
export async function storeSample(api: Api, channel: object): Promise<void> {
  for (const { metric, tags, t, v } of SAMPLE_SERIES)
    await write(api, [metric, ...Object.entries(tags).map((tag) => tag.join('='))].join(), t, v);
  await api.post('accounts', { name: 'Ada', role: 'operator' });
  await api.post('rules', { name: 'Turbid', select: { metric: 'turbidity' }, when: { above: 25 } });
  await api.post('subscriptions', { match: { verdicts: ['event'] }, channel, groupWait: '1s' });
  // A run packs what came before it. What follows may still be in the log.
  await api.rows({ kind: 'rank', select: { metric: 'level' }, top: 3 });
  await report(api, [...calm(60), 8, 12, 16, 20, 24, 28, 32, 35], Date.now() - 2 * HOUR);
}

/** Brings the water back to normal, and returns what became of the sample's alert. */
export async function endSampleEvent(api: Api): Promise<Alert> {
  await report(api, calm(8), Date.now());
  return api.get('alerts/1');
}
