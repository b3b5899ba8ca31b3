import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../../apps/cli/src/up/ports.js';
import { send } from '../api.js';

/** A private VictoriaMetrics on loopback. */
export async function startVictoriaMetrics() {
  const dir = await mkdtemp(join(tmpdir(), 'victoria-metrics-'));
  const address = `127.0.0.1:${await freePort()}`;
  const flags = [`-storageDataPath=${dir}`, `-httpListenAddr=${address}`, '-retentionPeriod=100y'];
  const child = spawn('victoria-metrics', flags, { stdio: 'ignore' });
  await once(child, 'spawn').catch(() => {
    throw new Error(
      'This benchmark needs victoria-metrics. On Debian: apt-get install victoria-metrics',
    );
  });
  const url = `http://${address}`;
  while (!(await send(`${url}/health`).catch(() => false))) {
    if (child.exitCode !== null) throw new Error(`victoria-metrics exited with ${child.exitCode}`);
    await sleep(100);
  }
  async function stop(): Promise<void> {
    child.kill('SIGKILL');
    await once(child, 'exit');
    await rm(dir, { recursive: true });
  }
  return { url, pid: child.pid!, stop };
}
