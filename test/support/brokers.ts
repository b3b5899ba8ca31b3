// Private brokers on loopback, and a way to run any peer until it is stopped.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmod, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePort } from '../../apps/cli/src/up/ports.js';
import { type Peer, findPeer } from './peers.js';

/** Resolves once the peer's error output matches `ready`. */
export async function startPeer(name: Peer, args: string[], ready: RegExp) {
  const child = spawn(findPeer(name) ?? name, args, { stdio: ['pipe', 'ignore', 'pipe'] });
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  const closed = once(child, 'close').finally(() => process.off('exit', kill));
  let output = '';
  const match = await new Promise<RegExpExecArray>((resolve, reject) => {
    child.stderr.on('data', (chunk) => {
      const found = ready.exec((output = output.slice(-10_000) + String(chunk)));
      if (found) resolve(found);
    });
    closed.then(() => reject(new Error(`${name} ended: ${output}`)), reject);
  });
  async function stop(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    child.kill(signal);
    await closed;
  }
  return { child, match, stop };
}

/** It keeps sessions and their queues through a restart. */
export async function startMosquitto() {
  const dir = await mkdtemp(join(tmpdir(), 'mosquitto-'));
  // Started as root, it runs as another user.
  await chmod(dir, 0o777);
  const port = await freePort();
  const config = join(dir, 'mosquitto.conf');
  await writeFile(
    config,
    `listener ${port} 127.0.0.1\nallow_anonymous true\nmax_queued_messages 0\n` +
      `persistence true\npersistence_location ${dir}/\n`,
  );
  const start = () => startPeer('mosquitto', ['-c', config], /running/);
  let peer = await start();
  return {
    url: `mqtt://127.0.0.1:${port}`,
    pause: () => peer.stop('SIGTERM'),
    resume: async () => void (peer = await start()),
    stop: () => peer.stop().then(() => rm(dir, { recursive: true })),
  };
}

/** The mock broker inside librdkafka, which lives as long as this producer's input stays open. */
export async function startKafka() {
  const mock = ['-P', '-b', 'mock', '-X', 'test.mock.num.brokers=1', '-t', 'keep'];
  const { child, match, stop } = await startPeer('kcat', mock, /replaced with (127\.0\.0\.1:\d+)/);
  const address = match[1];
  const kcat = (...args: string[]) =>
    promisify(execFile)('kcat', ['-b', address, ...args], { maxBuffer: 2 ** 28 });
  return {
    address,
    child,
    stop,
    /** One record a line. */
    async produce(topic: string, lines: string[], ...args: string[]): Promise<void> {
      const producing = kcat('-P', '-t', topic, ...args);
      producing.child.stdin!.end(`${lines.join('\n')}\n`);
      await producing;
    },
    async consume(topic: string): Promise<unknown[]> {
      const { stdout } = await kcat('-C', '-t', topic, '-e', '-q', '-X', 'fetch.wait.max.ms=10');
      return stdout.split('\n').flatMap((line) => (line ? [JSON.parse(line) as unknown] : []));
    },
  };
}
