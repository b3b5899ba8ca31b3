import { readFileSync, readdirSync } from 'node:fs';
import { median } from '#algorithms';

const TICKS_PER_SECOND = 100;

/** CPU seconds used so far by a process and all its descendants, living or not. Linux only. */
export function cpuSeconds(root: number): number {
  const processes = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
          .replace(/^.*\) /s, '')
          .split(' ')
          .map(Number);
        return [
          {
            pid: Number(pid),
            parent: fields[1],
            ticks: fields[11] + fields[12] + fields[13] + fields[14],
          },
        ];
      } catch {
        return []; // It has just ended.
      }
    });
  const ticksOf = (pid: number): number =>
    processes.reduce(
      (sum, one) => sum + (one.pid === pid ? one.ticks : one.parent === pid ? ticksOf(one.pid) : 0),
      0,
    );
  return ticksOf(root) / TICKS_PER_SECOND;
}

export async function timed<T>(work: () => Promise<T>): Promise<[ms: number, result: T]> {
  const start = performance.now();
  const result = await work();
  return [performance.now() - start, result];
}

/** The median, then the least and the greatest. */
export function spread(values: number[], unit: string): string {
  const [middle, low, high] = [median(values), Math.min(...values), Math.max(...values)].map((n) =>
    Number(n.toPrecision(3)),
  );
  return `${middle} ${unit} (${low} to ${high})`;
}

export function report(label: string, figure: string): void {
  console.log(`  ${label.padEnd(48)}${figure}`);
}

export const ratio = (ours: number[], theirs: number[]) =>
  `${(median(ours) / median(theirs)).toFixed(2)}x`;
