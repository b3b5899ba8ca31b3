import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../../apps/cli/src/up/ports.js';
import { send } from '../api.js';

/** A private InfluxDB 1.x on loopback, with its request log and self-monitoring off. */
export async function startInfluxDb() {
  const dir = await mkdtemp(join(tmpdir(), 'influxdb-'));
  const address = `127.0.0.1:${await freePort()}`;
  const child = spawn('influxd', ['run', '-config', '/dev/null'], {
    stdio: 'ignore',
    env: {
      PATH: process.env.PATH,
      INFLUXDB_REPORTING_DISABLED: 'true',
      INFLUXDB_BIND_ADDRESS: `127.0.0.1:${await freePort()}`,
      INFLUXDB_HTTP_BIND_ADDRESS: address,
      INFLUXDB_HTTP_LOG_ENABLED: 'false',
      INFLUXDB_MONITOR_STORE_ENABLED: 'false',
      INFLUXDB_META_DIR: join(dir, 'meta'),
      INFLUXDB_DATA_DIR: join(dir, 'data'),
      INFLUXDB_DATA_WAL_DIR: join(dir, 'wal'),
    },
  });
  await once(child, 'spawn').catch(() => {
    throw new Error('This benchmark needs influxd. On Debian: apt-get install influxdb');
  });
  const url = `http://${address}`;
  const query = (text: string) => send(`${url}/query?db=bench&q=${encodeURIComponent(text)}`, '');
  while (!(await query('CREATE DATABASE bench').catch(() => false))) {
    if (child.exitCode !== null) throw new Error(`influxd exited with code ${child.exitCode}`);
    await sleep(100);
  }
  async function stop(): Promise<void> {
    child.kill('SIGKILL');
    await once(child, 'exit');
    await rm(dir, { recursive: true });
  }
  return { url, pid: child.pid!, query, stop };
}
