import { type Readings, sliceReadings } from '#domain';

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
 * By series id, its place in the `ids` of the grouper that last met it. Groupers work without
 * awaiting and check what they find here, so all can share one table, which is never cleared.
 */
let slots = new Int32Array(1024);

/**
 * A counting sort by series: `reserve` room for every reading, `layOut`, `claim` and fill the room
 * in the order written, then `finish`.
 */
export class Grouper {
  private readonly ids: number[] = [];
  /** For each series, its count, and after `layOut` where its next reading goes. */
  private readonly next: number[] = [];
  /** For each series, the latest batch that reserved room for it. */
  private readonly batches: number[] = [];
  private start = 0;

  /** Returns whether the same batch has reserved room for the series before. */
  reserve(id: number, count: number, batch = 0): boolean {
    if (id >= slots.length) {
      const larger = new Int32Array(2 * id);
      larger.set(slots);
      slots = larger;
    }
    const slot = slots[id];
    if (slot < this.ids.length && this.ids[slot] === id) {
      const isRepeat = this.batches[slot] === batch;
      this.batches[slot] = batch;
      this.next[slot] += count;
      return isRepeat;
    }
    slots[id] = this.ids.push(id) - 1;
    this.next.push(count);
    this.batches.push(batch);
    return false;
  }

  /** Takes the room from `start` on, and returns where that ends. */
  layOut(start: number): number {
    const { next } = this;
    let end = (this.start = start);
    for (let slot = 0; slot < next.length; slot++) {
      const count = next[slot];
      next[slot] = end;
      end += count;
    }
    return end;
  }

  /** Where the series' next `count` readings go. */
  claim(id: number, count: number): number {
    return (this.next[slots[id]] += count) - count;
  }

  /** Each series comes out in time order, with the last value written for each time. */
  finish(room: Readings): Grouped {
    const { ids, next, start } = this;
    const starts = new Float64Array(ids.length + 1);
    let kept = start;
    for (let slot = 0, from = start; slot < ids.length; from = next[slot++]) {
      kept = tidy(room, from, next[slot], kept);
      starts[slot + 1] = kept - start;
    }
    return { ids, starts, t: room.t.subarray(start, kept), v: room.v.subarray(start, kept) };
  }
}

/** Moves one series down to `to`, sorted and without repeats, and returns where it now ends. */
function tidy({ t, v }: Readings, start: number, end: number, to: number): number {
  let rising = start + 1;
  while (rising < end && t[rising - 1] < t[rising]) rising++;
  if (rising >= end && to === start) return end;

  sortByTime(t, v, start, end);
  for (let i = start; i < end; i++) {
    // The sort is stable, so the last of equal times is the last one written.
    if (i + 1 < end && t[i] === t[i + 1]) continue;
    t[to] = t[i];
    v[to++] = v[i];
  }
  return to;
}
