// Naive Bayes on 64 million rows of three metrics, beside Spark MLlib.
import { ok } from 'node:assert';
import { copyFile, mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { NORMAL } from '#algorithms';
import { type ClassifySummary, type ModelInfo, SECOND } from '#domain';
import type { Api } from '../api.js';
import {
  cpuMeter,
  peakMemory,
  printComparisons,
  report,
  scaled,
  settled,
  spread,
  timed,
  withCommas,
} from './measure.js';
import { runPython } from './python.js';

const [HOSTS, ROWS_PER_HOST] = [scaled(64), 1_000_000];
const [START, STEP] = [Date.UTC(2020, 0), 10 * SECOND];
const CLASSES = [NORMAL, 'busy', 'leak'];
/** The last tenth of each cycle is faulty, in the two ways by turns. */
const CYCLE = 50_000;
const ROUNDS = 3;
/** Hosts take these few sets of rows by turns, as making them all would take longer than the race. */
const KINDS = Math.min(HOSTS, 8);

/** Noise has a deviation of 6, and a fault moves one metric by 20, so some rows are misjudged. */
function rowsSql(kind: number): string {
  const metric = (name: string, level: string, nth: number) => {
    const bytes = [0, 16, 32].map((shift) => `(h${nth} >> ${shift} & 65535)`).join(' + ');
    return `(round(10 * (${level}) + (${bytes}) * 120 / 65536) / 10)::DOUBLE AS ${name}`;
  };
  const hashes = [1, 2, 3].map(
    (nth) => `hash(${3 * kind * ROWS_PER_HOST} + 3 * i + ${nth}) AS h${nth}`,
  );
  return `SELECT ${START} + i * ${STEP} AS time, label,
      ${metric('cpu', '20 + 20 * (label = 1)::INT', 1)},
      ${metric('memory', '35 + 20 * (label = 2)::INT', 2)},
      ${metric('network', '10', 3)}
    FROM (SELECT i, ${hashes.join()},
        CASE WHEN i % ${CYCLE} < ${0.9 * CYCLE} THEN 0 ELSE 1 + i // ${CYCLE} % 2 END::INT AS label
      FROM range(${ROWS_PER_HOST}) r(i))`;
}

function labels() {
  const span = (from: number, to: number, label: string) => {
    return { tags: { site: 'bench' }, from: START + from * STEP, to: START + to * STEP, label };
  };
  return Array.from({ length: ROWS_PER_HOST / CYCLE }, (_, i) => [
    span(i * CYCLE, (i + 0.9) * CYCLE, NORMAL),
    span((i + 0.9) * CYCLE, (i + 1) * CYCLE, CLASSES[1 + (i % 2)]),
  ]).flat();
}

/** Imports each host as CSV, and leaves it in `folder` as Parquet. */
async function load(api: Api, folder: string): Promise<void> {
  await mkdir(folder);
  const duck = await (await DuckDBInstance.create(':memory:')).connect();
  for (let kind = 0; kind < KINDS; kind++) {
    const [parquet, csv] = [`${folder}.parquet`, `${folder}.csv`];
    await duck.run(`CREATE OR REPLACE TABLE host AS ${rowsSql(kind)};
      COPY (SELECT * EXCLUDE (time) FROM host) TO '${parquet}';
      COPY (SELECT time, COLUMNS('cpu|memory|network')::DECIMAL(4, 1) FROM host) TO '${csv}'`);
    const body = await readFile(csv);
    for (let host = kind; host < HOSTS; host += KINDS) {
      await copyFile(parquet, join(folder, `${host}.parquet`));
      await api.call(`/api/v1/imports?timeUnit=ms&tag=site=bench&tag=host=${host}`, body);
    }
  }
  duck.closeSync();
  await api.post('labels', labels());
  await api.packed();
  await settled(api.server.pid('supervisor'));
}

interface SparkRound {
  train: number;
  classify: number;
  counts: number[];
}

export async function bayes(api: Api): Promise<void> {
  const rows = HOSTS * ROWS_PER_HOST;
  console.log(`Naive Bayes on ${withCommas(rows)} rows of 3 metrics`);
  const folder = join(api.server.data, 'rows');
  const [loadMs] = await timed(() => load(api, folder));
  report('Making and importing the rows', `${(loadMs / SECOND).toFixed(0)} s`);

  async function round(seed: number) {
    const cpu = cpuMeter(api.server);
    const request = { model: 'hosts', seed };
    const [trainMs, trained] = await timed(() =>
      api.run<never, ModelInfo>({ kind: 'train', method: 'naive-bayes', ...request }),
    );
    const [classifyMs, { summary }] = await timed(() =>
      api.run<never, ClassifySummary>({ kind: 'classify', rows: false, ...request }),
    );
    ok(trained.summary.rows === rows && summary.rows === rows, 'Rows are missing');
    const counts = CLASSES.map((label) => summary.labels[label]);
    return { train: trainMs / SECOND, classify: classifyMs / SECOND, counts, cpu: cpu() };
  }
  peakMemory(api.server);
  const ours: Awaited<ReturnType<typeof round>>[] = [];
  while (ours.length < ROUNDS) ours.push(await round(ours.length));
  const peaks = peakMemory(api.server);

  const spark = await runPython<SparkRound & { version: string }>('pyspark', 'spark-bayes.py', [
    folder,
    join(folder, '0.parquet'),
  ]);
  const compare = (work: string, secondsOf: (round: SparkRound) => number) => ({
    work,
    unit: 's',
    better: 'lower' as const,
    ours: ours.map(secondsOf),
    peer: `Spark MLlib ${spark?.version ?? ''}`,
    theirs: spark ? [secondsOf(spark)] : [],
  });
  printComparisons([
    compare('Train and classify', ({ train, classify }) => train + classify),
    compare('Train', ({ train }) => train),
    compare('Classify, and count each label', ({ classify }) => classify),
  ]);
  const [{ counts, cpu }] = ours.slice(-1);
  report(
    "Stillwell's CPU",
    `${spread(
      ours.map((one) => one.cpu.total),
      's',
    )}; last: ${cpu.shares}`,
  );
  report(`Rows labelled ${CLASSES.join(', ')}`, counts.join(', '));
  if (spark) {
    report('  by Spark', spark.counts.join(', '));
    // The two smooth priors and variances differently, which can move only rows on a boundary.
    const isClose = counts.every((count, c) => Math.abs(count - spark.counts[c]) <= 1e-5 * rows);
    ok(isClose, 'The labels differ');
  }
  console.log(peaks);
}
