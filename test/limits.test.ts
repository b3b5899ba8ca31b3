// Input past each stated limit is refused with its cause, and costs the server little memory.
import { readFile } from 'node:fs/promises';
import { gzipSync } from 'node:zlib';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { LIMITS } from '#domain';
import { Api } from './support/api.js';
import { startStillwell } from './support/stillwell.js';

const MiB = 2 ** 20;
const HEAP_MB = 300;
let api: Api;

beforeAll(async () => {
  api = new Api(await startStillwell({ env: { NODE_OPTIONS: `--max-old-space-size=${HEAP_MB}` } }));
  await api.post('/write', `cpu,host=${'a'.repeat(500)} value=1 1000000000`);
});
afterAll(() => api?.server.stop());

const many = (count: number, part: (i: number) => string, between = '\n') =>
  Array.from({ length: count }, (_, i) => part(i)).join(between);
/** Gzip members follow each other, so this unpacks to 4 GiB. */
const bomb = (byte: string) =>
  Buffer.concat(Array(256).fill(gzipSync(Buffer.alloc(16 * MiB, byte))));
const costlyFilter = (filter: string) => ({
  start: 0,
  queries: [{ metric: 'cpu', aggregator: 'sum', tags: { host: `regexp(${filter})` } }],
});
const parquet = (rows: number) =>
  Buffer.from(
    parquetWriteBuffer({
      rowGroupSize: rows,
      columnData: Array.from('tabcdefghi').map((name) => ({
        name,
        data: new Int32Array(rows),
        type: 'INT32',
      })),
    }),
  );

it.each<[string, string, () => unknown, number, string, string?]>([
  ['an unpacked write', '/write', () => bomb('\n'), 413, '32 MiB', 'gzip'],
  ['an unpacked JSON body', 'rules', () => bomb(' '), 413, '1 MiB', 'gzip'],
  ['an unpacked table', 'tables/train?model=m', () => bomb('x'), 413, '32 MiB', 'gzip'],
  [
    'the depth of JSON',
    'rules',
    () => `{"when":${'['.repeat(400_000)}${']'.repeat(400_000)}}`,
    400,
    'when',
  ],
  ['a line of a write', '/write', () => `m,a=${'b'.repeat(2 * MiB)} value=1`, 400, 'line 1'],
  ['a line of a file', 'imports', () => bomb('x'), 413, 'line 1 is longer'],
  ['tags', '/write', () => `m,${many(65, (i) => `t${i}=v`, ',')} value=1`, 400, 'limit of 64'],
  [
    'series in a write',
    '/write',
    () => many(LIMITS.seriesPerWrite + 1, (i) => `m${i} value=1`),
    413,
    '250',
  ],
  ['bad lines', '/write', () => 'x\n'.repeat(10_000_000), 400, '50'],
  ['a workbook', 'imports', () => `PK\x03\x04${' '.repeat(13 * MiB)}`, 413, '12 MiB'],
  ['a Parquet row group', 'imports', () => parquet(600_001), 413, 'row group'],
  [
    'matching a regular expression',
    '/api/query',
    () => costlyFilter('(.?){1000}'.repeat(50)),
    400,
    'a second',
  ],
  [
    'compiling one',
    '/api/query',
    () => costlyFilter(`(?i)${'[B-\\x{1e000}]'.repeat(4000)}`),
    400,
    'a second',
  ],
  ['points of a query', 'query', () => ({ select: {}, points: 1e9 }), 400, 'points'],
  ['shards of a run', 'runs', () => ({ kind: 'rank', shards: 1e6 }), 400, 'shards'],
  ['a horizon', 'runs', () => ({ kind: 'forecast', horizon: 1e9 }), 400, 'horizon'],
])('limits %s', async (_, path, make, status, cause, encoding) => {
  const headers = encoding ? { 'content-encoding': encoding } : undefined;
  const answer = await api.send('POST', path, { body: make(), headers });
  expect(JSON.stringify(answer.body)).toContain(cause);
  expect(answer.status).toBe(status);
});

it('has stored none of that, and still takes writes', async () => {
  await api.post('/write', 'cpu value=2');
  expect((await api.get('series')).total).toBe(2);
});

it.runIf(process.platform === 'linux')('never needed much memory', async () => {
  const status = await readFile(`/proc/${api.server.pid('ingest-api')}/status`, 'utf8');
  expect(Number(/VmHWM:\s*(\d+)/.exec(status)![1]) / 1024).toBeLessThan(600);
});
