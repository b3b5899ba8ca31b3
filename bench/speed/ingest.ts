// Line protocol: 1,000 series, 5,000 readings a request, four connections.
import { deepStrictEqual } from 'node:assert';
import { seededRandom } from '#algorithms';
import type { Api } from '../api.js';
import { startInfluxDb } from './influxdb.js';
import { cpuSeconds, ratio, report, spread, timed } from './measure.js';
import { pour } from './pour.js';

const SERIES = 1000;
const STEPS_PER_REQUEST = 5;
const REQUESTS = 2000;
const ROUNDS = 3;
const STEP_SECONDS = 10;
const MILLIONS = (SERIES * STEPS_PER_REQUEST * REQUESTS) / 1e6;

/** Random walks with two decimals, carrying on in time from round to round. */
function bodiesFor(round: number): Buffer[] {
  const random = seededRandom(`ingest ${round}`);
  const levels = Array.from({ length: SERIES }, () => 100 * random());
  return Array.from({ length: REQUESTS }, (_, request) => {
    let text = '';
    for (let step = 0; step < STEPS_PER_REQUEST; step++) {
      const seconds =
        1_700_000_000 + STEP_SECONDS * ((round * REQUESTS + request) * STEPS_PER_REQUEST + step);
      for (let s = 0; s < SERIES; s++) {
        text += `load${s % 10},host=host-${Math.floor(s / 10)},region=north value=${(levels[s] += random() - 0.5).toFixed(2)} ${seconds}000000000\n`;
      }
    }
    return Buffer.from(text);
  });
}

/** In millions of readings a second. */
async function rateOf(url: string, bodies: Buffer[], headers = {}): Promise<number> {
  const [ms] = await timed(() => pour(`${url}/write?db=bench`, bodies, headers));
  return MILLIONS / (ms / 1000);
}

export async function ingest(api: Api): Promise<void> {
  console.log(`Line protocol: ${ROUNDS} rounds of ${MILLIONS} M readings in ${SERIES} series`);
  const influx = await startInfluxDb();
  const supervisor = api.server.pid('supervisor');
  const [packed, ranked, theirs, ourRate, theirRate]: number[][] = [[], [], [], [], []];
  try {
    for (let round = 0; round < ROUNDS; round++) {
      const bodies = bodiesFor(round);
      let before = cpuSeconds(supervisor);
      ourRate.push(
        await rateOf(api.server.url, bodies, { authorization: `Bearer ${api.server.token}` }),
      );
      await api.packed();
      packed.push(MILLIONS / (cpuSeconds(supervisor) - before));
      await api.ranked(Date.now());
      ranked.push(MILLIONS / (cpuSeconds(supervisor) - before));

      before = cpuSeconds(influx.pid);
      theirRate.push(await rateOf(influx.url, bodies));
      theirs.push(MILLIONS / (cpuSeconds(influx.pid) - before));
    }
    const { series } = await api.call<{ series: { v: number[] }[] }>(
      '/api/v1/readings?metric=load3&tag=host=host-42',
    );
    const stored = JSON.parse(
      await influx.query(`SELECT value FROM load3 WHERE host = 'host-42'`),
    ) as { results: { series: { values: number[][] }[] }[] };
    deepStrictEqual(
      series[0].v,
      stored.results[0].series[0].values.map(([, value]) => value),
    );
  } finally {
    await influx.stop();
  }
  report('Stillwell, until fully packed', spread(packed, 'M a CPU-second'));
  report('Stillwell, with automatic ranking too', spread(ranked, 'M a CPU-second'));
  report('InfluxDB', spread(theirs, 'M a CPU-second'));
  report(
    'Stillwell against InfluxDB',
    `${ratio(packed, theirs)}, or ${ratio(ranked, theirs)} with ranking`,
  );
  report('Stillwell, acknowledged', spread(ourRate, 'M a second'));
  report('InfluxDB, acknowledged', spread(theirRate, 'M a second'));
}
