// The parts of a point, as JSON or as text.
import { MAX_TIME, MIN_TIME, type Tags, quote } from '#domain';
import { DECIMAL, Refusal } from '../parsed.js';

const MAX_MILLISECONDS = 1e13 - 1;

function toNumber(name: string, given: unknown): number {
  if (given === undefined) throw new Refusal(`${name} is missing`);
  const number = typeof given === 'string' && DECIMAL.test(given) ? Number(given) : given;
  if (typeof number === 'number' && Number.isFinite(number)) return number;
  const shown =
    typeof given === 'string'
      ? quote(given)
      : typeof given === 'number'
        ? given
        : `a JSON ${given === null ? 'null' : typeof given}`;
  throw new Refusal(`${name} is not a finite number: ${shown}`);
}

export const pointValue = (given: unknown) => toNumber('value', given);

/** Seconds below 2^32, or if written with a decimal point, and otherwise milliseconds. */
export function pointTime(given: unknown, hasPoint = false): number {
  const timestamp = toNumber('timestamp', given);
  const isSeconds = hasPoint || Math.abs(timestamp) < 2 ** 32;
  const t = Math.round(isSeconds ? timestamp * 1000 : timestamp) + 0;
  if (t < MIN_TIME || t > (isSeconds ? MAX_TIME : MAX_MILLISECONDS)) {
    throw new Refusal(
      `timestamp ${timestamp} is neither seconds nor milliseconds of up to 13 digits`,
    );
  }
  return t;
}

function toTagValue(name: string, given: unknown): string {
  if (typeof given === 'string') return given;
  if (typeof given === 'number' || typeof given === 'boolean') return String(given);
  throw new Refusal(`the value of tag ${quote(name)} is not text`);
}

export function pointTags(given: Record<string, unknown>): Tags {
  return Object.fromEntries(
    Object.entries(given).map(([name, value]) => [name, toTagValue(name, value)]),
  );
}
