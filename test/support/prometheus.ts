import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { freePort } from '../../apps/cli/src/up/ports.js';
import type { Api } from './api.js';
import { startPeer } from './brokers.js';

/** A Prometheus that scrapes itself and sends us everything, until the test ends. Gives its address. */
export async function startPrometheus({ server }: Api, remoteWrite = {}): Promise<string> {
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
        ...remoteWrite,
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
  return address;
}
