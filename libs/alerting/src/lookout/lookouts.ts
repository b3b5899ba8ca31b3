// The lookouts of many series, in one table.
import { type Readings, sliceReadings } from '#domain';
import { type Arrival, keepNew } from '../arrivals.js';
import { Lookout } from './lookout.js';
import { UNSOUND } from './signs.js';

/** Several series' readings end to end. Those of `ids[i]` lie from `firsts[i]` to `starts[i + 1]`. */
export interface Arrived extends Readings {
  ids: ArrayLike<number>;
  starts: Float64Array;
  firsts: Float64Array;
}

/** A series' new readings, and the signs that they showed. */
export interface Sighting {
  id: number;
  signs: number;
  readings: Readings;
}

/** Marks a lookout in place of the time of a revision, so that the mark is saved with it. */
const OUTDATED = -1;

export class Lookouts {
  /** Series whose stored past has yet to be given to `recall`. */
  readonly outdated = new Set<number>();
  /** Whether there is anything new to save. */
  hasChanged = false;
  private readonly table = new Lookout();
  private readonly rows = new Map<number, number>();
  /** By row, apart from the table so as to stay in the cache: its series, and the row that last came after it. */
  private readonly ids: number[] = [];
  private readonly successors: number[] = [];
  private lastRow = 0;
  private readonly saved = new Map<number, Float64Array>();
  /** The row, start and end of each arrival that awaits `note`. */
  private readonly unnoted: number[] = [];

  /** Lookouts that are posted before `dropSaved` carry on from these `bytes`. */
  constructor(bytes: Uint8Array = new Uint8Array()) {
    const { width } = Lookout;
    const saved = new Lookout();
    saved.cells = new Float64Array(new Uint8Array(bytes).buffer);
    for (; saved.offset < saved.cells.length; saved.offset += width)
      this.saved.set(saved.id, saved.cells.subarray(saved.offset, saved.offset + width));
  }

  get size(): number {
    return this.table.rows;
  }

  get bytes(): Uint8Array {
    return new Uint8Array(this.table.cells.buffer, 0, 8 * this.size * Lookout.width);
  }

  /** The answer holds until the next call of any method. */
  of(id: number): Lookout {
    return this.table.seek(this.rows.get(id)!);
  }

  /** Those of the series that have no lookout. */
  without(ids: number[]): number[] {
    return ids.filter((id) => this.rowOf(id) === undefined);
  }

  /** Unless the series has a lookout. The times are when some of its past was deleted, and when all was. */
  post(id: number, nowMs: number, revisedAt: number, deletedAt: number): void {
    const { table, rows } = this;
    if (rows.has(id)) return;
    const saved = this.saved.get(id);
    this.saved.delete(id);
    rows.set(id, table.append(saved));
    this.ids.push(id);
    this.successors.push(0);
    if (!saved || table.postedAt < deletedAt) {
      table.clear();
      table.id = id;
      table.postedAt = Math.max(nowMs, deletedAt);
      table.revisedAt = OUTDATED;
    }
    if (table.revisedAt < revisedAt) this.outdate(id);
  }

  dropSaved(): void {
    this.hasChanged ||= this.saved.size > 0;
    this.saved.clear();
  }

  /** The series' stored past is not what its lookout, if it has one, has seen. */
  outdate(id: number): void {
    if (!this.rows.has(id)) return;
    this.of(id).revisedAt = OUTDATED;
    this.outdated.add(id);
    this.hasChanged = true;
  }

  recall(id: number, history: Readings, revisedAt: number): void {
    const lookout = this.of(id);
    lookout.relearn(history);
    lookout.revisedAt = revisedAt;
    this.outdated.delete(id);
    this.hasChanged = true;
  }

  /** Learns the readings that are new. `note` must follow, once any watch that wakes has been briefed. */
  look({ ids, firsts, starts, t, v }: Arrived, nowMs: number): Sighting[] {
    const { table, unnoted } = this;
    const sightings: Sighting[] = [];
    const arrival: Arrival = { t, start: 0, end: 0, nowMs };
    for (let i = 0; i < ids.length; i++) {
      const id = ids[i];
      const row = this.rowOf(id);
      if (row === undefined) continue;
      arrival.start = firsts[i] | 0;
      arrival.end = starts[i + 1] | 0;
      keepNew(table.seek(row), arrival, table.cadence);
      this.hasChanged = true;
      const { start, end } = arrival;
      if (start === end) continue;
      // They were taken for history, or follow a clock that was put back.
      let signs = t[start] <= table.time ? UNSOUND : 0;
      if (signs !== 0) this.outdate(id);
      for (let at = start; at < end; at++) signs |= table.learn(t[at], v[at]);
      if (signs !== 0) sightings.push({ id, signs, readings: sliceReadings({ t, v }, start, end) });
      unnoted.push(row, start, end);
    }
    return sightings;
  }

  note({ t }: Arrived, nowMs: number): void {
    const { table, unnoted } = this;
    const arrival: Arrival = { t, start: 0, end: 0, nowMs };
    for (let i = 0; i < unnoted.length; i += 3) {
      arrival.start = unnoted[i + 1];
      arrival.end = unnoted[i + 2];
      table.seek(unnoted[i]).note(arrival);
    }
    unnoted.length = 0;
  }

  /** Series mostly come in the order that they did last time. */
  private rowOf(id: number): number | undefined {
    const { ids, successors, lastRow } = this;
    if (ids.length === 0) return undefined;
    const row = ids[successors[lastRow]] === id ? successors[lastRow] : this.rows.get(id);
    if (row !== undefined) this.lastRow = successors[lastRow] = row;
    return row;
  }
}
