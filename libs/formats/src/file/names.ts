import type { ImportOptions } from '#domain';
import { clean } from './rows.js';

/** The same name whichever system saved it: macOS keeps accents as separate characters. */
export function nameOf(cell?: string): string {
  return clean(cell).normalize();
}

/** Numbers the repeats: `pH`, `pH (2)`. Empty names stay empty. */
export function uniqueNames(names: string[]): string[] {
  const written = new Set(names);
  const repeats = new Map<string, number>();
  return names.map((name) => {
    let count = (repeats.get(name) ?? 0) + 1;
    while (count > 1 && written.has(`${name} (${count})`)) count++;
    repeats.set(name, count);
    return count === 1 || name === '' ? name : `${name} (${count})`;
  });
}

export function isWanted(name: string, { columns, skipColumns }: ImportOptions): boolean {
  return (columns?.includes(name) ?? true) && !skipColumns?.includes(name);
}
