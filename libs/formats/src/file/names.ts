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

/** `--columns 'Temp, °C'` arrives cut at its comma. */
export function rejoined(given: string[] | undefined, names: string[]): string[] | undefined {
  const list = given?.slice();
  for (const name of names.filter((one) => one.includes(',')).sort((a, b) => b.length - a.length)) {
    const parts = name.split(',').map((part) => part.trim());
    const at = list?.findIndex((_, i) => parts.every((part, n) => list[i + n] === part)) ?? -1;
    if (at >= 0 && !parts.every((part) => names.includes(part)))
      list?.splice(at, parts.length, name);
  }
  return list;
}

export function isWanted(name: string, { columns, skipColumns }: ImportOptions): boolean {
  return (columns?.includes(name) ?? true) && !skipColumns?.includes(name);
}
