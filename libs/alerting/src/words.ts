import type { Sensor } from '#domain';

/** Three significant digits, but never fewer than the whole part has. */
export function round(value: number): number {
  return Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3));
}

export function amount(value: number, { unit }: Sensor): string {
  return unit ? `${round(value)} ${unit}` : String(round(value));
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
