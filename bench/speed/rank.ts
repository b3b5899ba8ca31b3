// The paper's ranking: the top 100 of two years of one-minute readings, by one sample of 20.
import { deepStrictEqual } from 'node:assert';
import { DuckDBInstance } from '@duckdb/node-api';
import { seededRandom } from '#algorithms';
import { DAY, MINUTE, type RankRow } from '#domain';
import type { Api } from '../api.js';
import { ratio, report, spread, timed } from './measure.js';

const READINGS = 1_051_200;
const WARM_UP = 5;
const ROUNDS = 21;

/** Air temperature: a yearly and a daily cycle, weather, noise and a few spikes. */
function temperatures(): [t: number, v: number][] {
  const random = seededRandom('rank');
  let weather = 0;
  return Array.from({ length: READINGS }, (_, i) => {
    const t = Date.UTC(2020, 0) + i * MINUTE;
    const cycles =
      10 * Math.sin((2 * Math.PI * t) / (365 * DAY)) + 4 * Math.sin((2 * Math.PI * t) / DAY);
    weather = 0.9999 * weather + 0.1 * (random() - 0.5);
    const spike = random() < 2e-5 ? 60 * (random() - 0.5) : 0;
    return [t, Number((12 + cycles + weather + 0.2 * random() + spike).toFixed(2)) + 0];
  });
}

/** DuckDB is handed the sample and the sampled rows' scores, so it only has to score and sort. */
function rankingSql(sample: { t: number; v: number }[]): string {
  const distances = sample.map(({ v }) => `abs(v - ${v}::DOUBLE)`).join(', ');
  const own = sample.map((row) => {
    const score = Math.min(
      ...sample.filter((other) => other !== row).map(({ v }) => Math.abs(row.v - v)),
    );
    return `(${row.t}, ${row.v}::DOUBLE, '${score}'::DOUBLE)`;
  });
  // A sampled row scores 0 in the scan, so it can only place by its own entry.
  return `SELECT t::DOUBLE, v, score FROM (
      (SELECT t, v, least(${distances}) AS score FROM readings ORDER BY score DESC, t LIMIT 100)
      UNION ALL VALUES ${own.join(', ')})
    ORDER BY score DESC, t LIMIT 100`;
}

export async function rank(api: Api): Promise<void> {
  console.log(`Top 100 of ${READINGS} readings: ${ROUNDS} rounds, each with another seed`);
  const readings = temperatures();
  const started = Date.now();
  await api.call('/api/v1/imports?timeUnit=ms', `time,air\n${readings.join('\n')}`);
  await api.ranked(started);

  const duck = await (await DuckDBInstance.create(':memory:')).connect();
  await duck.run('CREATE TABLE readings (t BIGINT, v DOUBLE)');
  const appender = await duck.createAppender('readings');
  for (const [t, v] of readings) {
    appender.appendBigInt(BigInt(t));
    appender.appendDouble(v);
    appender.endRow();
  }
  appender.closeSync();

  const [ours, theirs, residual]: number[][] = [[], [], []];
  const request = { kind: 'rank', select: { metric: 'air' } };
  for (let seed = -WARM_UP; seed < ROUNDS; seed++) {
    const [ourMs, { rows, summary }] = await timed(() =>
      api.run<RankRow, { sample: RankRow[] }>({ ...request, on: 'value', samples: 1, seed }),
    );
    const sql = rankingSql(summary.sample);
    const [theirMs, expected] = await timed(async () => (await duck.runAndReadAll(sql)).getRows());
    deepStrictEqual(
      rows.map(({ t, v, score }) => [t, v, score]),
      expected,
    );
    const [residualMs] = await timed(() => api.run({ ...request, seed }));
    if (seed < 0) continue;
    ours.push(ourMs);
    theirs.push(theirMs);
    residual.push(residualMs);
  }
  duck.closeSync();
  report("Stillwell, the paper's form, request to rows", spread(ours, 'ms'));
  report('DuckDB, in process and in memory', spread(theirs, 'ms'));
  report("Stillwell's time against DuckDB's", ratio(ours, theirs));
  report('Stillwell, the default form', spread(residual, 'ms'));
}
