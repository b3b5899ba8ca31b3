import { Batch, InputError, LIMITS, type SeriesKey } from '#domain';

const KEPT_ERRORS = 100;

/** What a write request held. Its items are lines or points, counted from 1. */
export class ParsedWrite {
  readonly batch: Batch;
  /** For each series of the batch, the item that first named it. */
  readonly firstItems: number[] = [];
  /** The first few only: `refused` counts them all. */
  readonly errors: { item: number; cause: string }[] = [];
  refused = 0;

  constructor(expectedReadings: number) {
    this.batch = new Batch(expectedReadings);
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
