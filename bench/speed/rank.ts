// The top 100 outliers of one series, from the request to the last row.
import { deepStrictEqual, equal } from 'node:assert';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MINUTE, type RankRow, SECOND } from '#domain';
import type { Api } from '../api.js';
import { Duck, type Form, type Row } from './duckdb.js';
import {
  type Comparison,
  peakMemory,
  printComparisons,
  scaled,
  timed,
  withCommas,
} from './measure.js';
import { runPython } from './python.js';
import { store } from './store.js';
import { compareWorkers } from './workers.js';

const PAPER = { on: 'value', samples: 1 } as const;
const DEFAULT = { on: 'residual', samples: 10 } as const;

async function ourRanking(api: Api, { metric }: Duck, form: Form) {
  const [ms, { rows, summary }] = await timed(() =>
    api.run<RankRow, { blocksSkipped?: number }>({ kind: 'rank', select: { metric }, ...form }),
  );
  return { ms, rows: rows.map(({ t, v, score }): Row => [t, v, score]), summary };
}

/** Each round has another seed. DuckDB takes part in the first `checked`, after any `warm` ones. */
async function race(
  api: Api,
  duck: Duck,
  label: string,
  form: Omit<Form, 'seed'>,
  { warm, rounds, checked = rounds }: { warm: number; rounds: number; checked?: number },
): Promise<Comparison> {
  const [ours, theirs]: number[][] = [[], []];
  for (let seed = -warm; seed < rounds; seed++) {
    const { ms, rows, summary } = await ourRanking(api, duck, { ...form, seed });
    if (seed < 0) continue;
    if (duck.metric === 'pump') equal(summary.blocksSkipped, 0);
    ours.push(ms);
    if (seed >= checked) continue;
    const sql = await duck.rankingSql({ ...form, seed });
    const [theirMs, expected] = await timed(() => duck.rows(sql));
    deepStrictEqual(rows, expected);
    theirs.push(theirMs);
  }
  const work = `Top 100 of ${withCommas(duck.count)}, ${label}`;
  return { work, unit: 'ms', better: 'lower', ours, peer: Duck.peer, theirs };
}

/** Spark reads a Parquet file. Its first query warms up the JVM. */
async function againstSpark(api: Api, duck: Duck, paper: Comparison): Promise<Comparison> {
  const folder = await mkdtemp(join(tmpdir(), 'spark-'));
  const path = join(folder, 'readings.parquet');
  const forms = [-1, 0, 1].map((seed) => ({ ...PAPER, seed }));
  try {
    await duck.saveAsParquet(path);
    const queries: string[] = [];
    for (const form of forms) queries.push(await duck.rankingSql(form));
    const { version = '', rounds = [] } =
      (await runPython<{ version: string; rounds: { ms: number; rows: Row[] }[] }>(
        'pyspark',
        'spark-query.py',
        [path, ...queries],
      )) ?? {};
    for (const [i, { rows }] of rounds.entries())
      deepStrictEqual((await ourRanking(api, duck, forms[i])).rows, rows);
    return { ...paper, peer: `Spark ${version}`, theirs: rounds.slice(1).map(({ ms }) => ms) };
  } finally {
    await rm(folder, { recursive: true });
  }
}

async function load(api: Api, ...shape: Parameters<typeof Duck.generate>): Promise<Duck> {
  const duck = await Duck.generate(...shape);
  await store(api, duck.parts());
  return duck;
}

/** The paper's size: two years of one-minute readings. */
export async function rank(api: Api): Promise<void> {
  console.log("Ranking at the paper's size, with one map worker. Rows are checked equal");
  const air = await load(api, 'air', 1_051_200, MINUTE);
  peakMemory(api.server);
  const comparisons = [
    await race(api, air, "the paper's form", PAPER, { warm: scaled(30), rounds: scaled(21) }),
    await race(api, air, 'the default form', DEFAULT, { warm: 3, rounds: 5, checked: 3 }),
  ];
  air.close();
  printComparisons(comparisons);
  console.log(peakMemory(api.server));
}

export async function rankLarge(api: Api): Promise<void> {
  console.log('Ranking a long series, with one map worker. Rows are checked equal');
  const readings = scaled(100_000_000);
  const pump = await load(api, 'pump', readings, SECOND);
  peakMemory(api.server);
  const unskipped = await race(api, pump, "the paper's form, no block skipped", PAPER, {
    warm: 1,
    rounds: 3,
  });
  pump.close();

  const air = await load(api, 'air', readings, SECOND);
  const paper = await race(api, air, "the paper's form", PAPER, {
    warm: 5,
    rounds: 11,
    checked: 3,
  });
  const residual = await race(api, air, 'the default form', DEFAULT, {
    warm: 0,
    rounds: 3,
    checked: 1,
  });
  const spark = await againstSpark(api, air, paper);
  air.close();
  printComparisons([paper, spark, unskipped, residual]);
  console.log(peakMemory(api.server));

  await compareWorkers(api, {
    'No block skipped': { kind: 'rank', select: { metric: pump.metric }, ...PAPER },
    'The default form': { kind: 'rank', select: { metric: air.metric } },
  });
}
