// Bytes on disk for each reading of the Logan River stations, which `BENCH_DATA` must hold.
import { deepStrictEqual } from 'node:assert';
import { readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Database } from '#storage';
import { type Api, send } from '../api.js';
import { peakMemory, printComparisons, printTable, scaled, withCommas } from './measure.js';
import { type VictoriaMetrics, startVictoriaMetrics } from './victoria-metrics.js';

/** What else holds readings is emptied once they are packed. */
const TABLES = ['blocks', 'series'];

/** Postgres takes about 190 kB for these tables however little they hold, so a larger store is weighed too. */
const COPIES = scaled(10);

interface Station {
  metric: string;
  tags: { host: string };
  t: number[];
  v: number[];
}

function* stationSeries(folder: string): Generator<Station> {
  for (const file of readdirSync(folder).filter((name) => name.endsWith('.csv.gz'))) {
    const lines = gunzipSync(readFileSync(join(folder, file)))
      .toString()
      .trim()
      .split('\n');
    const [head, ...rows] = lines.map((line) => line.split(','));
    for (const [column, metric] of head.entries()) {
      if (metric === 'time' || metric.includes('_')) continue;
      const present = rows.filter((row) => row[column] !== '');
      const [t, v] = [
        present.map(([time]) => Date.parse(time)),
        present.map((row) => Number(row[column])),
      ];
      yield { metric, tags: { host: file.split('.')[0] }, t, v };
    }
  }
}

/** Of its files' contents, leaving out its caches. */
function peerBytes({ dir }: VictoriaMetrics): number {
  const files = ['data', 'indexdb'].flatMap((part) =>
    readdirSync(join(dir, part), { recursive: true, encoding: 'utf8' }).map((name) =>
      statSync(join(dir, part, name)),
    ),
  );
  return files.reduce((bytes, file) => bytes + (file.isFile() ? file.size : 0), 0);
}

async function ourBytes(api: Api) {
  const db = await Database.open(api.server.databaseUrl);
  const [bytes] = await db
    .query<Record<'total' | 'indexes' | 'columns', number>>(
      `SELECT sum(pg_total_relation_size(name))::int8 AS total, sum(pg_indexes_size(name))::int8 AS indexes,
         (SELECT sum(length(times) + length(vals) + length(outline)) FROM blocks) AS columns
       FROM unnest($1::regclass[]) name`,
      [TABLES],
    )
    .finally(() => db.close());
  return bytes;
}

/** Gives both sides each series once more, under another name. */
async function addCopy(
  api: Api,
  peer: VictoriaMetrics,
  all: Station[],
  copy: number,
): Promise<Station[]> {
  const named = all.map((one) => ({ ...one, tags: { host: `${one.tags.host}-${copy}` } }));
  for (const { metric, tags, t, v } of named) {
    await api.call(
      '/write?precision=ms',
      t.map((time, i) => `${metric},host=${tags.host} value=${v[i]} ${time}`).join('\n'),
    );
    await send(
      `${peer.url}/api/v1/import`,
      JSON.stringify({ metric: { __name__: metric, ...tags }, values: v, timestamps: t }),
    );
  }
  return named;
}

async function weigh(api: Api, peer: VictoriaMetrics, checked: Station[]) {
  await peer.flush();
  await send(`${peer.url}/internal/force_merge`);
  await peer.flush();
  await api.packed();
  for (const { metric, tags, t, v } of checked) {
    deepStrictEqual(await api.call(`/api/v1/readings?metric=${metric}&tag=host=${tags.host}`), {
      series: [{ metric, tags, t, v }],
    });
    deepStrictEqual(await peer.read({ metric, tags }), { t, v });
  }
  return { ...(await ourBytes(api)), theirs: peerBytes(peer) };
}

export async function size(api: Api): Promise<void> {
  if (!process.env.BENCH_DATA)
    return console.log('size is skipped: BENCH_DATA names no folder that holds logan-river');
  const all = [...stationSeries(join(process.env.BENCH_DATA, 'logan-river'))];
  const readings = all.reduce((count, { t }) => count + t.length, 0);
  console.log(
    'Bytes a reading, with tables and indexes. Readings are read back from both, and checked equal',
  );
  const peer = await startVictoriaMetrics();
  const weights = [];
  try {
    for (let copies = 1; copies <= COPIES; copies++) {
      const added = await addCopy(api, peer, all, copies);
      if (copies > 1 && copies < COPIES) continue;
      const count = copies * readings;
      const work = `Logan River${copies > 1 ? ` ${copies} times over` : ''}, ${withCommas(count)} readings`;
      weights.push({ work, count, ...(await weigh(api, peer, added)) });
    }
  } finally {
    await peer.stop();
  }
  printComparisons(
    weights.map(({ work, count, total, theirs }) => ({
      work,
      unit: 'bytes',
      better: 'lower',
      ours: [total / count],
      peer: peer.name,
      theirs: [theirs / count],
    })),
  );
  printTable(
    ["Stillwell's bytes", 'Encoded columns', 'Rows, TOAST and unfilled pages', 'Indexes'],
    weights.map(({ work, count, total, indexes, columns }) => [
      work,
      ...[columns, total - indexes - columns, indexes].map((part) => (part / count).toFixed(3)),
    ]),
  );
  console.log(peakMemory(api.server));
}
