// What every speed benchmark measures with. CPU and memory are read from Linux's /proc.
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from '#algorithms';
import { SERVICES } from '#domain';
import type { Stillwell } from '../../test/support/stillwell.js';

/** `BENCH_SCALE=0.1` runs at a tenth of the size. */
const SCALE = Number(process.env.BENCH_SCALE ?? 1);
export const scaled = (size: number) => Math.ceil(size * SCALE);

const TICKS_PER_SECOND = 100;

/** Empty if the process has just ended. */
function readProc(pid: number | string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** Gives the CPU seconds used so far by any process and all its descendants, living or not. */
function cpuReader(): (root: number) => number {
  const processes = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => {
      const fields = readProc(pid, 'stat')
        .replace(/^.*\) /s, '')
        .split(' ')
        .map(Number);
      const ticks = fields.slice(11, 15).reduce((sum, n) => sum + n, 0);
      return { pid: Number(pid), parent: fields[1], ticks };
    });
  const ticksOf = (pid: number): number =>
    processes.reduce(
      (sum, one) => sum + (one.pid === pid ? one.ticks : one.parent === pid ? ticksOf(one.pid) : 0),
      0,
    );
  return (root) => ticksOf(root) / TICKS_PER_SECOND;
}

/** CPU seconds used so far by a process and all its descendants. */
export const cpuSeconds = (root: number) => cpuReader()(root);

const PROCESSES = [...SERVICES, 'postgres', 'redis'] as const;

/** Starts counting Stillwell's CPU seconds. `total` has the supervisor's too. */
export function cpuMeter(server: Stillwell): () => { total: number; shares: string } {
  const before = cpuReader();
  return () => {
    const now = cpuReader();
    const used = (pid: number) => now(pid) - before(pid);
    const shares = PROCESSES.map((name) => `${name} ${used(server.pid(name)).toFixed(2)}`);
    return { total: used(server.pid('supervisor')), shares: shares.join(', ') };
  };
}

/** Waits until a process has all but stopped working, so that its background work is counted. */
export async function settled(pid: number): Promise<void> {
  for (let before = -1, now; (now = cpuSeconds(pid)) - before > 0.025; before = now)
    await sleep(500);
}

const statusMb = (pid: number, field: string) =>
  Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readProc(pid, 'status'))?.[1] ?? 0) / 1000;

export const memoryMb = (pid: number) => statusMb(pid, 'VmRSS');
export const peakMb = (pid: number) => statusMb(pid, 'VmHWM');

/** Each service's peak memory since it started, or since the last call. */
export function peakMemory(server: Stillwell): string {
  const peaks = SERVICES.map((name) => {
    const pid = server.pid(name);
    const peak = peakMb(pid);
    writeFileSync(`/proc/${pid}/clear_refs`, '5');
    return `${name} ${peak.toFixed(0)}`;
  });
  return `Peak memory in MB: ${peaks.join(', ')}`;
}

export async function timed<T>(work: () => Promise<T>): Promise<[ms: number, result: T]> {
  const start = performance.now();
  const result = await work();
  return [performance.now() - start, result];
}

export const withCommas = (n: number) => n.toLocaleString('en-US');

/** The median, then the least and the greatest. */
export function spread(values: number[], unit: string): string {
  const [middle, low, high] = [median(values), Math.min(...values), Math.max(...values)].map((n) =>
    Number(n.toPrecision(3)).toLocaleString('en-US', { maximumSignificantDigits: 3 }),
  );
  return values.length > 1 ? `${middle} ${unit} (${low} to ${high})` : `${middle} ${unit}`;
}

export function report(label: string, figure: string): void {
  console.log(`  ${label.padEnd(48)}${figure}`);
}

export const ratio = (ours: number[], theirs: number[]) =>
  `${(median(ours) / median(theirs)).toFixed(2)}x`;

export function printTable(head: string[], rows: (string | number)[][]): void {
  const lines = [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  console.log(`\n${lines.join('\n')}\n`);
}

/** One figure a round for each side. A peer that is not installed has none. */
export interface Comparison {
  work: string;
  unit: string;
  /** `higher` for a rate, `lower` for a time or a size. */
  better: 'higher' | 'lower';
  ours: number[];
  /** Its name and version. */
  peer: string;
  theirs: number[];
}

/** Above 1x, Stillwell is ahead. */
export function printComparisons(comparisons: Comparison[]): void {
  printTable(
    ['Work', 'Stillwell', 'Peer', 'Its figure', 'Ratio'],
    comparisons.map(({ work, unit, better, ours, peer, theirs }) => {
      const lead = () => (better === 'higher' ? ratio(ours, theirs) : ratio(theirs, ours));
      const against = theirs.length > 0 ? [spread(theirs, unit), lead()] : ['skipped', ''];
      return [work, spread(ours, unit), peer, ...against];
    }),
  );
}
