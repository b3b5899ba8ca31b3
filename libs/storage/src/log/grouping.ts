import { type Readings, allocateReadings, sliceReadings } from '#domain';

/** Several series' readings end to end. Series `ids[i]` lies from `starts[i]` to `starts[i + 1]`. */
export interface Grouped extends Readings {
  ids: number[];
  starts: Float64Array;
}

export function readingsAt(grouped: Grouped, i: number): Readings {
  const { t, v, starts } = grouped;
  return sliceReadings({ t, v }, starts[i], starts[i + 1]);
}

/** Readings mostly arrive in order, or nearly so, where insertion is quickest. */
function sortByTime(t: Float64Array, v: Float64Array, start: number, end: number): void {
  let movesLeft = 16 * (end - start);
  for (let i = start + 1; i < end && movesLeft >= 0; i++) {
    const time = t[i];
    if (t[i - 1] <= time) continue;
    const value = v[i];
    let at = i;
    for (; at > start && t[at - 1] > time; at--, movesLeft--) {
      t[at] = t[at - 1];
      v[at] = v[at - 1];
    }
    t[at] = time;
    v[at] = value;
  }
  if (movesLeft >= 0) return;
  const times = t.slice(start, end);
  const values = v.slice(start, end);
  const order = Array.from(times.keys()).sort((a, b) => times[a] - times[b]);
  order.forEach((from, i) => {
    t[start + i] = times[from];
    v[start + i] = values[from];
  });
}

/**
 * A counting sort by series: `reserve` room for every reading, `layOut`, `put` each in the order
 * written, then `finish`.
 */
export class Grouper {
  private readonly slots = new Map<number, number>();
  private readonly counts: number[] = [];
  private next = new Int32Array(0);
  private t: Float64Array = new Float64Array(0);
  private v: Float64Array = new Float64Array(0);

  /** Returns the slot to give to `put`. */
  reserve(seriesId: number, count: number): number {
    let slot = this.slots.get(seriesId);
    if (slot === undefined) this.slots.set(seriesId, (slot = this.counts.push(0) - 1));
    this.counts[slot] += count;
    return slot;
  }

  layOut(): void {
    this.next = new Int32Array(this.counts.length);
    let total = 0;
    this.counts.forEach((count, slot) => {
      this.next[slot] = total;
      total += count;
    });
    ({ t: this.t, v: this.v } = allocateReadings(total));
  }

  put(slot: number, t: number, v: number): void {
    const at = this.next[slot]++;
    this.t[at] = t;
    this.v[at] = v;
  }

  /** Each series comes out in time order, with the last value put for each time. */
  finish(): Grouped {
    const starts = new Float64Array(this.counts.length + 1);
    let kept = 0;
    for (let slot = 0; slot < this.counts.length; slot++) {
      kept = this.tidy(this.next[slot] - this.counts[slot], this.next[slot], kept);
      starts[slot + 1] = kept;
    }
    const all = { t: this.t, v: this.v };
    return { ids: [...this.slots.keys()], starts, ...sliceReadings(all, 0, kept) };
  }

  /** Moves one series down to `to`, sorted and without repeats, and returns where it now ends. */
  private tidy(start: number, end: number, to: number): number {
    const { t, v } = this;
    sortByTime(t, v, start, end);
    for (let i = start; i < end; i++) {
      // The sort is stable, so the last of equal times is the last one written.
      if (i + 1 < end && t[i] === t[i + 1]) continue;
      t[to] = t[i];
      v[to++] = v[i];
    }
    return to;
  }
}

/** Combines groups given oldest first, keeping the series that are `wanted`. */
export function regroup(groups: Grouped[], wanted?: ReadonlySet<number>): Grouped {
  const grouper = new Grouper();
  const slots = groups.map(({ ids, starts }) =>
    ids.map((id, i) =>
      !wanted || wanted.has(id) ? grouper.reserve(id, starts[i + 1] - starts[i]) : -1,
    ),
  );
  grouper.layOut();
  groups.forEach(({ starts, t, v }, g) => {
    slots[g].forEach((slot, i) => {
      if (slot < 0) return;
      for (let at = starts[i] | 0; at < starts[i + 1]; at++) grouper.put(slot, t[at], v[at]);
    });
  });
  return grouper.finish();
}
