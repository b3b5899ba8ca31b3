import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../../apps/cli/src/up/ports.js';
import { send } from '../api.js';

export const freeAddress = async () => `127.0.0.1:${await freePort()}`;

/** Debian's builds do not all know their own version. */
function versionOf(debian: string): string {
  const { stdout } = spawnSync('dpkg-query', ['-W', '-f=${Version}', debian], { encoding: 'utf8' });
  return /\d+(\.\d+)+/.exec(stdout)?.[0] ?? '(version unknown)';
}

interface Launch {
  args: string[];
  env?: Record<string, string>;
  /** Answers 2xx once the peer is ready. */
  readyUrl: string;
}

/** Runs another server in a temporary folder. `debian` is the package that installs it. */
export async function startPeer(
  command: string,
  debian: string,
  launch: (dir: string) => Launch | Promise<Launch>,
) {
  const dir = await mkdtemp(join(tmpdir(), `${command}-`));
  const remove = () => rm(dir, { recursive: true });
  const { args, env, readyUrl } = await launch(dir);
  const child = spawn(command, args, { stdio: 'ignore', env: { PATH: process.env.PATH, ...env } });
  await once(child, 'spawn').catch(async () => {
    await remove();
    throw new Error(`This benchmark needs ${command}. On Debian: apt-get install ${debian}`);
  });
  const exited = once(child, 'exit');
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  while ((await send(readyUrl).catch(() => undefined)) === undefined) {
    if (child.exitCode !== null) throw new Error(`${command} exited with code ${child.exitCode}`);
    await sleep(100);
  }
  async function stop(this: void): Promise<void> {
    process.off('exit', kill);
    kill();
    await exited;
    await remove();
  }
  return { pid: child.pid!, dir, version: versionOf(debian), stop };
}
