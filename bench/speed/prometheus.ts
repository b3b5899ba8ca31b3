import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { freeAddress, startPeer } from './peer.js';

/** JSON is YAML. */
async function writeConfig(dir: string, name: string, config: object): Promise<string> {
  await writeFile(join(dir, name), JSON.stringify(config));
  return join(dir, name);
}

/** Prometheus, taking remote writes and evaluating each second, and an Alertmanager that never waits. */
export async function startPrometheus(rules: { alert: string; expr: string }[], webhook: string) {
  const managerAddress = await freeAddress();
  const manager = await startPeer(
    'prometheus-alertmanager',
    'prometheus-alertmanager',
    async (dir) => ({
      args: [
        `--config.file=${await writeConfig(dir, 'config.yml', {
          route: { receiver: 'bench', group_by: ['...'], group_wait: '0s' },
          receivers: [{ name: 'bench', webhook_configs: [{ url: webhook, send_resolved: false }] }],
        })}`,
        `--storage.path=${dir}`,
        `--web.listen-address=${managerAddress}`,
        '--cluster.listen-address=',
      ],
      readyUrl: `http://${managerAddress}/-/ready`,
    }),
  );
  const address = await freeAddress();
  const server = await startPeer('prometheus', 'prometheus', async (dir) => ({
    args: [
      `--config.file=${await writeConfig(dir, 'config.yml', {
        global: { evaluation_interval: '1s' },
        rule_files: [await writeConfig(dir, 'rules.yml', { groups: [{ name: 'bench', rules }] })],
        alerting: { alertmanagers: [{ static_configs: [{ targets: [managerAddress] }] }] },
      })}`,
      `--storage.tsdb.path=${join(dir, 'data')}`,
      `--web.listen-address=${address}`,
      '--web.enable-remote-write-receiver',
    ],
    readyUrl: `http://${address}/-/ready`,
  })).catch(async (error: unknown) => {
    await manager.stop();
    throw error;
  });
  return {
    name: `Prometheus ${server.version} and Alertmanager ${manager.version}`,
    url: `http://${address}`,
    stop: () => Promise.all([server.stop(), manager.stop()]),
  };
}
