// Failures on the way in.
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { compressSync } from 'snappy';
import { expect, onTestFinished } from 'vitest';
import { LIMITS } from '#domain';
import { freePort } from '../../apps/cli/src/up/ports.js';
import { type Api, until } from '../support/api.js';
import { startPeer } from '../support/brokers.js';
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

/** A Prometheus that scrapes itself and sends us everything. Gives the times that it has for `up`. */
async function startPrometheus({ server }: Api): Promise<() => Promise<number[]>> {
  const dir = await mkdtemp(join(tmpdir(), 'prometheus-'));
  const address = `127.0.0.1:${await freePort()}`;
  const config = {
    global: { scrape_interval: '500ms' },
    scrape_configs: [{ job_name: 'self', static_configs: [{ targets: [address] }] }],
    remote_write: [
      {
        url: `${server.url}/api/v1/write`,
        authorization: { credentials: server.token },
        queue_config: { batch_send_deadline: '100ms' },
      },
    ],
  };
  await writeFile(join(dir, 'config.yml'), JSON.stringify(config));
  const args = [
    `--config.file=${dir}/config.yml`,
    `--storage.tsdb.path=${dir}`,
    `--web.listen-address=${address}`,
  ];
  const prometheus = await startPeer('prometheus', args, /Server is ready/);
  onTestFinished(() => prometheus.stop().then(() => rm(dir, { recursive: true })));
  return async () => {
    const { data } = await (await fetch(`http://${address}/api/v1/query?query=up[1h]`)).json();
    return data.result[0].values.map(([seconds]) => Math.round(seconds * 1000));
  };
}

export async function restartPostgres({ api, postgres }: System, drill: Drill) {
  const scrapes = await startPrometheus(api);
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
