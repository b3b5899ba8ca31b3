// What a large watched fleet costs the alerts service: when calm, through a restart, and in a storm.
import { strictEqual } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Alert, Status } from '#domain';
import type { Api } from '../api.js';
import { Fleet, METRICS, type Point, toLines } from './fleet.js';
import { watchFleet } from './ingest.js';
import { cpuSeconds, peakMb, printTable, scaled, timed, withCommas } from './measure.js';
import { pour } from './pour.js';

const SERIES = scaled(100_000);
const SWEEPS = 40;
const EACH = 5000;

async function countAlerts(api: Api): Promise<number> {
  for (let count = 0, before = 2 ** 31 - 1; ;) {
    const { alerts } = await api.call<{ alerts: Alert[] }>(
      `/api/v1/alerts?limit=1000&before=${before}`,
    );
    if (alerts.length === 0) return count;
    count += alerts.length;
    before = alerts.at(-1)!.id;
  }
}

export async function storm(api: Api): Promise<void> {
  console.log(`The alerts service, with ${withCommas(SERIES)} watched series; once each`);
  const { server } = api;
  const fleet = new Fleet('load', SERIES, (SWEEPS + 4) * SERIES);
  const rows: string[][] = [];

  /** Until the alerts service has judged these sweeps of the fleet. */
  async function phase(name: string, sweeps: number, encode = toLines, prepare = async () => {}) {
    const bodies = fleet.bodies(sweeps * SERIES, Math.min(EACH, SERIES), encode);
    await sleep(100);
    const before = { pid: server.pid('alerts'), cpu: cpuSeconds(server.pid('alerts')) };
    const [ms] = await timed(async () => {
      await prepare();
      await pour(`${server.url}/write`, bodies, api.headers);
      while ((await api.call<Status>('/api/v1/status')).unevaluatedReadings > 0) await sleep(100);
    });
    const pid = server.pid('alerts');
    const cpu = cpuSeconds(pid) - (pid === before.pid ? before.cpu : 0);
    rows.push([name, (ms / 1000).toFixed(1), cpu.toFixed(2), peakMb(pid).toFixed(0)]);
  }

  await watchFleet(api);
  await phase('The first reading of each', 1);
  await phase(`${SWEEPS} more readings of each`, SWEEPS);
  await phase('A restart, and a reading of each', 1, toLines, async () => {
    const pid = server.pid('alerts');
    process.kill(pid);
    while (server.pid('alerts') === pid) await sleep(20);
  });
  const breaching = (points: Point[]) =>
    toLines(points.map((point) => (point.metric === 'load0' ? { ...point, value: 200 } : point)));
  await phase(`A reading of each, of which ${withCommas(SERIES / METRICS)} breach`, 1, breaching);
  await phase('The next, as they go on breaching', 1, breaching);
  strictEqual(await countAlerts(api), SERIES / METRICS);
  printTable(['Work', 'Seconds', 'Its CPU-seconds', 'Its peak MB so far'], rows);
}
