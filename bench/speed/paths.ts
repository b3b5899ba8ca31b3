// Every other path that users call, at two sizes, to show up anything that grows too fast.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { seededRandom } from '#algorithms';
import { MINUTE } from '#domain';
import { withPostgres } from '../../apps/cli/src/up/probes.js';
import { BIN } from '../../test/support/stillwell.js';
import type { Api } from '../api.js';
import { report, timed } from './measure.js';

const SIZES = [20_000, 2_000_000];
const METRICS = ['turbidity', 'level', 'temperature', 'ph'];
const POINTS_PER_PUT = 5000;

/** One station's rows: a time, then a drifting value for each metric, with rare spikes. */
function rowsFor(readings: number): number[][] {
  const random = seededRandom(`paths ${readings}`);
  const levels = METRICS.map(() => 0);
  return Array.from({ length: readings / METRICS.length }, (_, i) => [
    Date.UTC(2020, 0) + i * MINUTE,
    ...levels.map((level, m) =>
      Number(
        (
          8 +
          (levels[m] = 0.99 * level + 0.2 * (random() - 0.5)) +
          (random() < 3e-4 ? 90 : 0)
        ).toFixed(2),
      ),
    ),
  ]);
}

function pathsFor(api: Api, readings: number): Record<string, () => Promise<unknown>> {
  const station = String(readings);
  const rows = rowsFor(readings);
  const csv = [
    ['time', ...METRICS],
    ...rows.map(([t, ...values]) => [new Date(t).toISOString(), ...values]),
  ].join('\n');
  const points = rows.flatMap(([timestamp, ...values]) =>
    values.map((value, m) => ({ metric: METRICS[m], timestamp, value, tags: { host: station } })),
  );
  const puts = Array.from({ length: readings / POINTS_PER_PUT }, (_, i) =>
    Buffer.from(JSON.stringify(points.slice(i * POINTS_PER_PUT, (i + 1) * POINTS_PER_PUT))),
  );
  const select = { tags: { station } };
  const rule = {
    name: 'bench',
    select: { ...select, metric: 'turbidity' },
    when: { above: 25 },
    preset: 'river',
  };
  const sql = (text: string) =>
    withPostgres(api.server.databaseUrl, (db) => db.query(text, [station]));
  const cli = (...args: string[]) =>
    promisify(execFile)(process.execPath, [BIN, ...args, '--data', api.server.data]);
  return {
    'Write OpenTSDB JSON, one connection': async () => {
      for (const body of puts) await api.call('/api/put', body);
    },
    'Import CSV, until packed': () =>
      api.call(`/api/v1/imports?tag=station=${station}`, csv).then(() => api.packed()),
    'Read all by REST': () => api.call(`/api/v1/readings?tag=station=${station}`),
    'Average all in SQL': () =>
      sql(`SELECT avg(value) FROM readings WHERE tags ->> 'station' = $1`),
    'Average one day in SQL': () =>
      sql(
        `SELECT avg(value) FROM readings_between('2020-01-02Z', '2020-01-03Z') WHERE tags ->> 'station' = $1`,
      ),
    'Rank, top 100': () => api.run({ kind: 'rank', select }),
    'Rank, top 100, by the CLI': () => cli('rank', '--tag', `station=${station}`),
    'Rank, all rows': () => api.run({ kind: 'rank', select, top: 'all' }),
    'Score, all rows': () => api.run({ kind: 'score', select }),
    'Backtest one rule': () => api.run({ kind: 'backtest', rule }),
  };
}

export async function paths(api: Api): Promise<void> {
  console.log(
    `Other paths, once each: ${SIZES.join(' and ')} readings in ${METRICS.length} series`,
  );
  const times = new Map<string, string[]>();
  for (const readings of SIZES) {
    for (const [name, path] of Object.entries(pathsFor(api, readings))) {
      await api.packed();
      const [ms] = await timed(path);
      times.set(name, [...(times.get(name) ?? []), `${(ms / 1000).toFixed(2)} s`.padStart(9)]);
    }
  }
  for (const [name, figures] of times) report(name, figures.join(''));
}
