// Lines a source's readings up into rows. A timestamp's readings may come in separate requests.
import { type Readings, SECOND, concatReadings, firstAtOrAfter, sliceReadings } from '#domain';
import type { Member } from '../member.js';
import { type Part, eachTimestamp } from '../timestamps.js';

/** How long a row waits for a metric that has yet to report it. Agents flush every 10 s or so. */
const PATIENCE_MS = 30 * SECOND;
const MAX_WAITING_READINGS = 500_000;

export interface RowsState {
  /** By series id, the readings that wait for their siblings, and since when on our clock. */
  waiting: Map<number, Readings>;
  waitingSince?: number;
  /** Metrics that kept a row waiting too long. No row waits for them until they report again. */
  absent: Set<string>;
  /** The time of the last row given out. */
  at: number;
}

export const newRows = (): RowsState => ({ waiting: new Map(), absent: new Set(), at: -Infinity });

/** `values` has NaN for a metric with no reading, and is reused. */
export type Visit = (t: number, values: Float64Array) => void;

export class Rows {
  private readonly columns = new Map<Member, number>();
  private readonly row: Float64Array;

  /** `inputs` has the member behind each of `metrics`, if the source has one. */
  constructor(
    private readonly state: RowsState,
    private readonly metrics: string[],
    private readonly inputs: (Member | undefined)[],
  ) {
    this.row = new Float64Array(metrics.length).fill(NaN);
    inputs.forEach((member, i) => member && this.columns.set(member, i));
    const ids = new Set(inputs.map((member) => member?.series.id));
    for (const id of state.waiting.keys()) if (!ids.has(id)) state.waiting.delete(id);
  }

  get deadline(): number {
    return (this.state.waitingSince ?? Infinity) + PATIENCE_MS;
  }

  /** The time of the first row that waits. */
  get next(): number {
    let next = Infinity;
    for (const { t } of this.state.waiting.values())
      next = Math.min(next, t[firstAtOrAfter(t, this.state.at + 1)] ?? next);
    return next;
  }

  /** Gives out one timestamp's row at once. Readings whose row has gone join the next. */
  give(t: number, members: Member[], values: number[], visit: Visit): void {
    const { state, columns, row } = this;
    for (let i = 0; i < members.length; i++) row[columns.get(members[i])!] = values[i];
    if (t <= state.at) return;
    visit((state.at = t), row);
    row.fill(NaN);
  }

  add(parts: Part[]): void {
    const { waiting, absent, at } = this.state;
    for (const { member, readings } of parts) {
      const earlier = waiting.get(member.series.id);
      const kept = earlier && sliceReadings(earlier, 0, firstAtOrAfter(earlier.t, readings.t[0]));
      const all = kept ? concatReadings([kept, readings]) : readings;
      // Of those whose rows have gone, only the last still matters.
      waiting.set(
        member.series.id,
        sliceReadings(all, Math.max(firstAtOrAfter(all.t, at + 1) - 1, 0)),
      );
      absent.delete(this.metrics[this.columns.get(member)!]);
    }
  }

  /** Gives out the rows that every metric has reached, or has had time to. */
  release(nowMs: number, visit: Visit): void {
    const { state, metrics, next } = this;
    const { waiting, absent } = state;
    const reached = this.inputs.map(
      (member) => (member && waiting.get(member.series.id)?.t.at(-1)) ?? -Infinity,
    );
    const count = [...waiting.values()].reduce((sum, { t }) => sum + t.length, 0);
    if (next < Infinity && (nowMs >= this.deadline || count > MAX_WAITING_READINGS))
      metrics.forEach((metric, i) => reached[i] < next && absent.add(metric));
    const until = reached.reduce(
      (least, t, i) => (absent.has(metrics[i]) ? least : Math.min(least, t)),
      Infinity,
    );
    if (until >= next) {
      eachTimestamp(this.take(until), (t, members, values) => this.give(t, members, values, visit));
      state.waitingSince = undefined;
    }
    state.waitingSince = this.next < Infinity ? (state.waitingSince ?? nowMs) : undefined;
  }

  private take(until: number): Part[] {
    const { waiting } = this.state;
    return [...this.columns.keys()].flatMap((member) => {
      const readings = waiting.get(member.series.id);
      if (!readings) return [];
      const end = firstAtOrAfter(readings.t, until + 1);
      if (end < readings.t.length) waiting.set(member.series.id, sliceReadings(readings, end));
      else waiting.delete(member.series.id);
      return [{ member, readings: sliceReadings(readings, 0, end) }];
    });
  }
}
