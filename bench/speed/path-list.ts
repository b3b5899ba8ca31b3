// The paths that `paths` times, and the stations that they work on.
import { execFile } from 'node:child_process';
import { finished } from 'node:stream/promises';
import { promisify } from 'node:util';
import { request } from 'undici';
import { seededRandom } from '#algorithms';
import { DAY, MINUTE, type Run } from '#domain';
import { EXPORT_FORMATS } from '#formats';
import { withPostgres } from '../../apps/cli/src/up/probes.js';
import { BIN } from '../../test/support/stillwell.js';
import type { Api } from '../api.js';

export const METRICS = ['turbidity', 'level', 'temperature', 'ph'];
const [START, STEP] = [Date.UTC(2020, 0), 15 * MINUTE];
/** Rows from one fault to the next, of which the first tenth are faulty. */
const FAULT_EVERY = { most: 2000, least: 20 };
const TABLE_ROWS_PER_READING = 0.05;

export interface Fleet {
  name: string;
  stations: number;
  /** Of each station. */
  rows: number;
}

const faultEvery = ({ rows }: Fleet) =>
  Math.max(Math.min(Math.floor(rows / 5), FAULT_EVERY.most), FAULT_EVERY.least);
const isFouled = (fleet: Fleet, row: number) => row % faultEvery(fleet) < faultEvery(fleet) / 10;

/** Values that drift and follow the day, with rare spikes, and turbidity raised while fouled. */
function* rowsOf(fleet: Fleet) {
  const random = seededRandom(fleet.name);
  for (let station = 0; station < fleet.stations; station++) {
    const drifts = METRICS.map(() => 0);
    for (let row = 0; row < fleet.rows; row++) {
      const [t, fouled] = [START + row * STEP, isFouled(fleet, row)];
      const daily = 8 + Math.sin((2 * Math.PI * t) / DAY);
      const values = drifts.map((drift, m) => {
        drifts[m] = 0.99 * drift + 0.2 * (random() - 0.5);
        const trouble = (random() < 3e-4 ? 90 : 0) + (fouled && m === 0 ? 2 : 0);
        return (daily + drifts[m] + trouble).toFixed(2);
      });
      yield { station, t, values: values.join(), fouled };
    }
  }
}

function labelsOf(fleet: Fleet) {
  const [tags, every] = [{ fleet: fleet.name }, faultEvery(fleet)];
  const span = (row: number, rows: number, label: string) => {
    return { tags, from: START + row * STEP, to: START + (row + rows) * STEP, label };
  };
  const faults = Array.from({ length: Math.ceil(fleet.rows / every) }, (_, i) =>
    span(i * every, Math.ceil(every / 10), 'fouled'),
  );
  return [span(0, fleet.rows, 'normal'), ...faults];
}

const RANKINGS = {
  sampling: {},
  'sampling, all rows': { top: 'all' },
  'sampling, multivariate': { multivariate: true },
  knn: { method: 'knn' },
  'knorr-ng': { method: 'knorr-ng', distance: 1 },
  'three-sigma': { method: 'three-sigma' },
  grubbs: { method: 'grubbs' },
  'tietjen-moore': { method: 'tietjen-moore' },
  esd: { method: 'esd' },
  mahalanobis: { method: 'mahalanobis' },
};

type Path = [name: string, take: () => Promise<unknown>];

/** In an order that works: the first loads the fleet, and the last deletes it. */
export function pathsFor(api: Api, fleet: Fleet): Path[] {
  const rows = [...rowsOf(fleet)];
  const csv = [
    `time,station,${METRICS.join()}`,
    ...rows.map(({ t, station, values }) => `${new Date(t).toISOString()},s${station},${values}`),
  ].join('\n');
  const tableOf = (stateOf: (fouled: boolean) => string) =>
    rows
      .slice(0, TABLE_ROWS_PER_READING * METRICS.length * rows.length)
      .reduce(
        (text, row) => `${text}\n${row.values},${stateOf(row.fouled)}`,
        `${METRICS.join()},state`,
      );
  const [labelled, unlabelled] = [
    tableOf((fouled) => (fouled ? 'fouled' : 'normal')),
    tableOf(() => '?'),
  ];

  const [select, tag] = [{ tags: { fleet: fleet.name } }, `tag=fleet=${fleet.name}`];
  const turbidity = { ...select, metric: 'turbidity' };
  const rule = { name: 'bench', select: turbidity, when: { above: 25 }, preset: 'river' };
  const middle = START + Math.floor(fleet.rows / 2) * STEP;

  /** Reads an answer to its end without keeping it, which would cost more than serving it. */
  async function drain(path: string, body?: string, accept = '*/*'): Promise<void> {
    const headers = { ...api.headers, accept };
    const method = body ? 'POST' : 'GET';
    const answer = await request(`${api.server.url}/api/v1/${path}`, { method, body, headers });
    if (answer.statusCode !== 200) throw new Error(`${path}: ${await answer.body.text()}`);
    await finished(answer.body.resume());
  }
  async function start(path: string, body: string, accept?: string): Promise<void> {
    const { id } = await api.call<Run>(`/api/v1/${path}`, body);
    await drain(`runs/${id}/rows`, undefined, accept);
  }
  const run = (name: string, body: object, accept?: string): Path => [
    name,
    () => start('runs?wait=4m', JSON.stringify(body), accept),
  ];
  const cli = (...args: string[]) =>
    promisify(execFile)(process.execPath, [BIN, ...args, '--data', api.server.data]);
  const remove = (query: string) => api.call(`/api/v1/readings?${query}`, undefined, 'DELETE');

  return [
    ['Import CSV', () => api.call(`/api/v1/imports?${tag}&tagColumns=station`, csv)],
    ['Label', () => api.post('labels', labelsOf(fleet))],
    ['Read by REST', () => drain(`readings?${tag}`)],
    [
      'Average in SQL',
      () =>
        withPostgres(api.server.databaseUrl, (db) =>
          db.query(`SELECT avg(value) FROM readings WHERE tags ->> 'fleet' = $1`, [fleet.name]),
        ),
    ],
    ...Object.keys(EXPORT_FORMATS).map((format): Path => [
      `Export ${format}`,
      () => drain(`export?${tag}&format=${format}`),
    ]),
    ['CLI start-up: `status`', () => cli('status')],
    ['CLI `rank`', () => cli('rank', '--tag', `fleet=${fleet.name}`)],
    ...Object.entries(RANKINGS).map(([name, fields]) =>
      run(`Rank: ${name}`, { kind: 'rank', select, ...fields }),
    ),
    run('Score', { kind: 'score', select }),
    run('Smooth', { kind: 'smooth', select }),
    run('Smooth, as CSV', { kind: 'smooth', select }, 'text/csv'),
    run('Decompose', { kind: 'decompose', select }),
    run('Forecast', { kind: 'forecast', select: turbidity }),
    run('Regress on siblings', { kind: 'regress', select: turbidity, predictors: {} }),
    run('Backtest', { kind: 'backtest', rule }),
    ...['ensemble', 'naive-bayes', 'c45'].flatMap((method) => [
      run(`Train: ${method}`, { kind: 'train', select, model: method, method }),
      run(`Classify: ${method}`, { kind: 'classify', model: method }),
    ]),
    ...['bands', 'ratio-bins'].map((method) =>
      run(`Classify: ${method}`, { kind: 'classify', select, method }),
    ),
    ['Train on a table', () => start('tables/train?model=table&wait=4m', labelled)],
    ['Classify a table', () => drain('tables/classify?model=table', unlabelled)],
    ['Delete the older half', () => remove(`${tag}&to=${middle}`)],
    ['Delete the series', () => remove(tag)],
  ];
}
