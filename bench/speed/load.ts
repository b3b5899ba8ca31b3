// Times a command that stores readings.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { SECOND, SERVICES } from '#domain';
import { BIN, cleanEnvironment } from '../../test/support/stillwell.js';
import type { Api } from '../api.js';
import { cpuSeconds, peakMb, peakMemory, printTable, timed, withCommas } from './measure.js';

export interface Load {
  work: string;
  readings: number;
  args: string[];
  env?: Record<string, string>;
}

/** Gives what the command printed, and a row for `printLoads`. */
export async function measureLoad(api: Api, { work, readings, args, env }: Load) {
  peakMemory(api.server);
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

  const seconds = [ms / SECOND, (ms + packingMs) / SECOND, cpuSeconds(process.pid) - cpuBefore];
  const rates = seconds.map((taken) => (readings / taken / 1e6).toFixed(2));
  const peaks = [cliMb, ...SERVICES.map((name) => peakMb(api.server.pid(name)))].map(Math.round);
  return { answer, row: [work, withCommas(readings), ...rates, ...peaks] };
}

export function printLoads(rows: (string | number)[][]): void {
  const rates = ['Million a second', 'Until packed', 'A CPU-second'];
  printTable(['Work', 'Readings', ...rates, 'Peak MB: command', ...SERVICES], rows);
}
