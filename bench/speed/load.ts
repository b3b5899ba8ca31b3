import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { BIN, cleanEnvironment } from '../../test/support/stillwell.js';
import type { Api } from '../api.js';
import { cpuSeconds, peakMb, report, timed } from './measure.js';

export { SCALE } from './measure.js';

/** Times a command that stores `readings`, up to its end and then until they are packed. */
export async function measureLoad(
  api: Api,
  label: string,
  readings: number,
  args: string[],
  env = {},
): Promise<string> {
  const cpuBefore = cpuSeconds(process.pid);
  const cli = spawn(process.execPath, [BIN, ...args, '--json', '--data', api.server.data], {
    env: { ...cleanEnvironment(), ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  let cliMb = 0;
  const watch = setInterval(() => (cliMb = Math.max(cliMb, peakMb(cli.pid!))), 50);
  const [ms, [answer, [code]]] = await timed(() =>
    Promise.all([text(cli.stdout), once(cli, 'close')]),
  );
  clearInterval(watch);
  if (code !== 0) throw new Error(`stillwell ${args[0]} failed: ${answer}`);
  const [packingMs] = await timed(() => api.packed());

  const rate = (seconds: number) => `${(readings / seconds / 1e6).toFixed(2)} M readings`;
  const cpu = cpuSeconds(process.pid) - cpuBefore;
  report(label, `${(ms / 1000).toFixed(1)} s, ${rate(ms / 1000)} a second`);
  report(
    '  until packed',
    `${((ms + packingMs) / 1000).toFixed(1)} s, ${rate((ms + packingMs) / 1000)} a second`,
  );
  report('  CPU of all processes', `${cpu.toFixed(1)} s, ${rate(cpu)} a CPU-second`);
  const services = (['ingest-api', 'map-worker', 'reduce-worker', 'alerts'] as const).map(
    (name) => `${name} ${peakMb(api.server.pid(name)).toFixed(0)}`,
  );
  report('  peak memory, MB', `command ${cliMb.toFixed(0)}, ${services.join(', ')}`);
  return answer;
}
