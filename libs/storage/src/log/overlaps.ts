// Compares readings that are about to be imported with those that are stored.
import {
  InputError,
  type Readings,
  type Series,
  firstAtOrAfter,
  formatSeries,
  within,
} from '#domain';
import { estimateReadings, readRanges } from '../read.js';
import type { Sql } from '../sql.js';
import { type Grouped, readingsAt } from './grouping.js';

/** A few scattered readings can span a vast series, which is then compared a part at a time. */
const STORED_AT_ONCE = 1_000_000;

/** A time that a series has both in the store and in the import. */
export type OnOverlap = (series: Series, t: number, stored: number, imported: number) => void;

interface Part {
  series: Series;
  readings: Readings;
}

async function compare(db: Sql, parts: Part[], visit: OnOverlap): Promise<void> {
  if (parts.length === 0) return;
  const ranges = parts.map(({ series, readings: { t } }) => ({
    series,
    from: t[0],
    to: t.at(-1)! + 1,
  }));
  const from = ranges.reduce((least, range) => Math.min(least, range.from), Infinity);
  const to = ranges.reduce((most, range) => Math.max(most, range.to), -Infinity);
  const ids = parts.map(({ series }) => series.id);
  if (to - from > 1 && (await estimateReadings(db, ids, from, to)) > STORED_AT_ONCE) {
    const middle = Math.floor((from + to) / 2);
    for (const half of [
      { from, to: middle },
      { from: middle, to },
    ]) {
      const halves = parts.map(({ series, readings }) => ({
        series,
        readings: within(readings, half),
      }));
      await compare(
        db,
        halves.filter(({ readings }) => readings.t.length > 0),
        visit,
      );
    }
    return;
  }
  let i = 0;
  for await (const { series, readings: stored } of readRanges(db, ranges)) {
    const { t, v } = parts[i++].readings;
    for (let n = 0, at = 0; n < t.length && at < stored.t.length; n++) {
      if (stored.t[at] < t[n]) at = firstAtOrAfter(stored.t, t[n]);
      if (stored.t[at] === t[n]) visit(series, t[n], stored.v[at++], v[n]);
    }
  }
}

/** Looks only at the `wanted` series. */
export function findOverlaps(
  db: Sql,
  imported: Grouped,
  wanted: ReadonlyMap<number, Series>,
  visit: OnOverlap,
): Promise<void> {
  const parts = imported.ids.flatMap((id, i) => {
    const series = wanted.get(id);
    return series ? [{ series, readings: readingsAt(imported, i) }] : [];
  });
  return compare(db, parts, visit);
}

/** More changes than this are not a file that repeats some of its own times. */
const TRACKED_CHANGES = 200_000;

/** The stored values that an import would change. */
export class Changes {
  private readonly all = new Map<string, Parameters<OnOverlap>>();

  get isFull(): boolean {
    return this.all.size >= TRACKED_CHANGES;
  }

  /** A later row for the same time decides, so it can also undo a change. */
  readonly note: OnOverlap = (series, t, stored, imported) => {
    if (this.isFull) return;
    if (stored !== imported) this.all.set(`${series.id} ${t}`, [series, t, stored, imported]);
    else if (this.all.size > 0) this.all.delete(`${series.id} ${t}`);
  };

  /** `apart` says how to keep two stations' readings apart. */
  refuseAny(what: string, apart: string): void {
    const [first] = this.all.values();
    if (!first) return;
    const [series, t, stored, imported] = first;
    throw new InputError(
      `This ${what} would change stored values (${this.isFull ? 'at least ' : ''}${this.all.size}), such as ` +
        `${formatSeries(series)} at ${new Date(t).toISOString()} from ${stored} to ${imported}. If it is another ` +
        `station's, tell them apart with ${apart}. To replace the values, give --overwrite.`,
      'conflict',
    );
  }
}
