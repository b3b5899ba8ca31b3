// Every other path that users call, at three sizes and in two shapes, to show up what grows too fast.
import { SERVICES } from '#domain';
import type { Api } from '../api.js';
import { cpuMeter, peakMb, peakMemory, printTable, scaled, timed, withCommas } from './measure.js';
import { type Fleet, METRICS, pathsFor } from './path-list.js';

const SIZES = [4000, 40_000, 400_000].map(scaled);
const SHORT_ROWS = 100;

const SHAPES: Record<string, (rows: number) => Omit<Fleet, 'name'>> = {
  [`${METRICS.length} long series`]: (rows) => ({ stations: 1, rows }),
  [`series of ${SHORT_ROWS} readings`]: (rows) => ({
    stations: Math.ceil(rows / SHORT_ROWS),
    rows: SHORT_ROWS,
  }),
};

interface Cost {
  seconds: number;
  cpu: number;
  peaks: number[];
}

async function costOf(api: Api, take: () => Promise<unknown>): Promise<Cost> {
  peakMemory(api.server);
  const cpu = cpuMeter(api.server);
  const [ms] = await timed(take);
  const peaks = SERVICES.map((name) => Math.round(peakMb(api.server.pid(name))));
  return { seconds: ms / 1000, cpu: cpu().total, peaks };
}

export async function paths(api: Api): Promise<void> {
  for (const [nth, [shape, fleetOf]] of Object.entries(SHAPES).entries()) {
    const costs = new Map<string, Cost[]>();
    for (const readings of SIZES) {
      const fleet = {
        name: `${nth}-${readings}`,
        ...fleetOf(Math.ceil(readings / METRICS.length)),
      };
      for (const [name, take] of pathsFor(api, fleet)) {
        costs.set(name, [...(costs.get(name) ?? []), await costOf(api, take)]);
        await api.packed();
      }
    }
    console.log(
      `Readings in ${shape}, once each, with automatic runs off. Growth is in CPU, over the last step of 10x. Peak memory is in MB.`,
    );
    printTable(
      ['Path', ...SIZES.map((size) => `${withCommas(size)}: s`), 'CPU s', 'Growth', ...SERVICES],
      Array.from(costs, ([name, sizes]) => {
        const [usual, large] = sizes.slice(-2);
        const growth = usual.cpu > 0 ? `${(large.cpu / usual.cpu).toFixed(1)}x` : '';
        const seconds = sizes.map((cost) => cost.seconds.toFixed(2));
        return [name, ...seconds, large.cpu.toFixed(2), growth, ...large.peaks];
      }),
    );
  }
}
