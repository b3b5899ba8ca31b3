import type { Sensor } from '#domain';

/** Three significant digits by default, but never fewer than the whole part has. */
export function round(value: number, digits = 3): number {
  // The gap between two huge readings can overflow.
  const finite = Math.max(-1e308, Math.min(value, 1e308));
  const isWhole = Math.abs(finite) >= 10 ** (digits - 1) && Math.abs(finite) < 1e15;
  return isWhole ? Math.round(finite) : Number(finite.toPrecision(digits));
}

export function amount(value: number, { unit }: Sensor, digits?: number): string {
  return unit ? `${round(value, digits)} ${unit}` : String(round(value, digits));
}

/** With enough digits to tell it from a limit nearby. */
export const reading = (value: number, sensor: Sensor) => amount(value, sensor, 5);

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
