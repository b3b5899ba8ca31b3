import { isUtf8 } from 'node:buffer';
import { Batch, InputError, LIMITS, type SeriesKey, type Tags, messageOf, quote } from '#domain';

const KEPT_ERRORS = 100;
const SHOWN_ERRORS = 5;

let requests = 0;

/** A series that a parser remembers, with its index in the batch of the request numbered `request`. */
export interface Listed {
  series: SeriesKey;
  index: number;
  request: number;
}

/** What a write request held. Its items are lines or points, counted from 1. */
export class ParsedWrite {
  readonly batch: Batch;
  /** For each series of the batch, the item that first named it. */
  readonly firstItems: number[] = [];
  /** The first few only: `refused` counts them all. */
  readonly errors: { item: number; cause: string }[] = [];
  refused = 0;
  /** Items that are valid in their protocol but are no readings, such as Prometheus's NaN. */
  leftOut = 0;
  readonly request = ++requests;

  constructor(expectedReadings: number) {
    this.batch = new Batch(expectedReadings);
  }

  /** The index to give to `batch.add`. */
  indexOf(listed: Listed, item: number): number {
    if (listed.request !== this.request) {
      listed.request = this.request;
      listed.index = this.addSeries(listed.series, item);
    }
    return listed.index;
  }

  addSeries(series: SeriesKey, item: number): number {
    if (this.firstItems.push(item) > LIMITS.seriesPerWrite) {
      throw new InputError(
        `A request may name at most ${LIMITS.seriesPerWrite} series`,
        'too-large',
      );
    }
    return this.batch.addSeries(series);
  }

  refuse(item: number, cause: string): void {
    if (this.refused++ < KEPT_ERRORS) this.errors.push({ item, cause });
    if (this.refused <= LIMITS.refusalsPerWrite) return;
    const [first] = this.errors;
    throw new InputError(
      `Nothing was stored, as over ${LIMITS.refusalsPerWrite} lines or points are bad. The first is number ${first.item}: ${first.cause}`,
    );
  }

  /** The first few refusals. `noun` is what the protocol calls an item. */
  describeErrors(noun: string): string {
    const shown = this.errors.toSorted((a, b) => a.item - b.item).slice(0, SHOWN_ERRORS);
    const more = this.refused > shown.length ? [`and ${this.refused - shown.length} more`] : [];
    return [...shown.map(({ item, cause }) => `${noun} ${item}: ${cause}`), ...more].join('; ');
  }

  describeOutcome(stored: number, noun: string): string {
    return `${stored} stored, ${this.refused} refused: ${this.describeErrors(noun)}`;
  }
}

/** Why one item is refused. Not an Error, as a stack trace for each of a million bad lines is slow. */
export class Refusal {
  constructor(readonly cause: string) {}
}

/** The cause of a refusal that concerns only the current item. Anything else is thrown on. */
export function causeOf(thrown: unknown): string {
  if (thrown instanceof Refusal) return thrown.cause;
  if (thrown instanceof InputError && thrown.kind === 'invalid') return thrown.message;
  throw thrown;
}

/** Stricter than `Number`, which also takes blanks, hexadecimal and Infinity. */
export const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?$/;

export const isJsonObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function parseJson(body: Buffer): unknown {
  if (!isUtf8(body)) throw new InputError('The body is not valid UTF-8');
  try {
    return JSON.parse(new TextDecoder().decode(body));
  } catch (error) {
    throw new InputError(`The body is not valid JSON: ${messageOf(error)}`);
  }
}

/** Refuses a name that is given twice. */
export function distinctTags(pairs: [name: string, value: string][]): Tags {
  const tags = new Map<string, string>();
  for (const [name, value] of pairs) {
    if (tags.has(name)) throw new Refusal(`tag ${quote(name)} is given twice`);
    tags.set(name, value);
  }
  return Object.fromEntries(tags);
}
