// Failures on the way in.
import { readFile } from 'node:fs/promises';
import { gzipSync } from 'node:zlib';
import { compressSync } from 'snappy';
import { expect } from 'vitest';
import { LIMITS } from '#domain';
import { until } from '../support/api.js';
import { startPrometheus } from '../support/prometheus.js';
import type { Drill } from './drill.js';
import { holding } from './locks.js';
import type { System } from './system.js';

const MEMORY_KB = 600 * 1024;

export async function killIngestMidBatch({ api, ingestApi }: System, { ledger }: Drill) {
  // Postgres commits the held batch after its sender has been cut off, so it arrives twice.
  await holding(api, 'SELECT FROM log_partitions FOR UPDATE', async (caught) => {
    await caught();
    await ingestApi.kill();
  });
  await ingestApi.start();
  expect(ledger.answers.get(0)).toBeGreaterThan(0);
}

/** The times that a Prometheus has for `up`. */
async function scrapesOf(address: string): Promise<number[]> {
  const { data } = await (await fetch(`http://${address}/api/v1/query?query=up[1h]`)).json();
  return data.result[0].values.map(([seconds]) => Math.round(seconds * 1000));
}

export async function restartPostgres({ api, postgres }: System, drill: Drill) {
  const prometheus = await startPrometheus(api);
  const scrapes = () => scrapesOf(prometheus);
  const [first] = (await until("Prometheus's first write", () => api.readings('up'))).t;
  const before = (await scrapes()).length;

  await postgres.kill();
  await until('refusals', () => drill.ledger.answers.get(503)! >= 20);
  await until('scrapes to pile up', async () => (await scrapes()).length >= before + 6);
  await postgres.start();
  await drill.recover();

  const owed = (await scrapes()).filter((time) => time >= first);
  await until(
    'Prometheus to catch up',
    async () => (await api.readings('up'))!.t.at(-1)! >= owed.at(-1)!,
  );
  expect((await api.readings('up'))!.t.slice(0, owed.length)).toEqual(owed);
}

export async function sendRubbish({ api, ingestApi }: System) {
  const tooLarge = Buffer.alloc(LIMITS.writeBytes + 1, 'x');
  const gzip = { body: Buffer.concat(Array(100).fill(gzipSync(tooLarge))), encoding: 'gzip' };
  const snappy = { body: compressSync(tooLarge), encoding: 'snappy' };
  const rubbish = { body: Buffer.from('a,b ="\\ \xff{[,\n'.repeat(300_000), 'latin1') };
  const message = expect.any(String);
  const protocols = [
    { path: '/write', bomb: gzip, refusal: { error: message } },
    { path: '/api/v2/write', bomb: gzip, refusal: { code: message, message } },
    { path: '/api/put', bomb: gzip, refusal: { error: { message } } },
    { path: '/api/v1/write', bomb: snappy, refusal: message },
  ];
  const refused = async (path: string, { body, encoding = 'identity' }) => {
    const headers = { 'content-encoding': encoding };
    // Several at once can be more than may be in flight.
    return until(`a refusal by ${path}`, async () => {
      const answer = await api.send('POST', path, { body, headers });
      return answer.status !== 503 && answer;
    });
  };
  await Promise.all(
    [...protocols, ...protocols, ...protocols].map(async ({ path, bomb, refusal }) => {
      expect(await refused(path, bomb)).toMatchObject({ status: 413, body: refusal });
      expect(await refused(path, rubbish)).toMatchObject({ status: 400, body: refusal });
    }),
  );
  const status = await readFile(`/proc/${ingestApi.pid}/status`, 'utf8');
  expect(Number(/VmHWM:\s+(\d+)/.exec(status)![1])).toBeLessThan(MEMORY_KB);
}
