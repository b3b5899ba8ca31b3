// Models need one value a step. This gives them that from readings at any times.
import { type History, evenTimes, interpolate } from './history.js';

export interface Grid extends History {
  stepMs: number;
  /** 1 where a value rests on readings, and 0 where it only bridges a gap. */
  known: Uint8Array;
}

export interface GridShape {
  stepMs: number;
  cadenceMs: number;
  /** The most steps to keep, counting back from the last reading. */
  length: number;
  /** Steps a season. With one, a gap is bridged in the shape of the season before it. */
  period?: number;
}

function bridgeGaps({ v, known }: Grid, period: number): void {
  for (let start = known.indexOf(0, period + 1); start >= 0; start = known.indexOf(0, start)) {
    const end = known.indexOf(1, start);
    const cyclesBack = (i: number) => Math.ceil((i - start + 1) / period);
    // How far the series had moved in a season, on either side of the gap.
    const before = v[start - 1] - v[start - 1 - period];
    const after = (v[end] - v[end - cyclesBack(end) * period]) / cyclesBack(end);
    for (let i = start; i < end; i++) {
      const move = before + ((after - before) * (i - start + 1)) / (end - start + 1);
      v[i] = v[i - cyclesBack(i) * period] + cyclesBack(i) * move;
    }
    start = end;
  }
}

/** Each step's mean stands at its readings' mean time, so uneven times never bend a straight line. */
export function toGrid({ t, v }: History, { stepMs, cadenceMs, length, period }: GridShape): Grid {
  const end = t.at(-1)! - Math.max(stepMs - cadenceMs, 0) / 2;
  const stepsBack = (i: number) => Math.max(Math.round((end - t[i]) / stepMs), 0);
  const room = Math.min(stepsBack(0) + 1, length);
  const means = { t: new Float64Array(room), v: new Float64Array(room) };
  const known = new Uint8Array(room);
  let first = room;
  for (let i = t.length - 1; i >= 0 && stepsBack(i) < room;) {
    const [back, last] = [stepsBack(i), i];
    let [times, values] = [0, 0];
    for (; i >= 0 && stepsBack(i) === back; i--) {
      times += t[i] - end;
      values += v[i] - v[last];
    }
    means.t[--first] = end + times / (last - i);
    means.v[first] = v[last] + values / (last - i);
    known[room - 1 - back] = 1;
  }
  const count = room - known.indexOf(1);
  const times = evenTimes(end - (count - 1) * stepMs, stepMs, count);
  const values = interpolate({ t: means.t.subarray(first), v: means.v.subarray(first) }, times);
  const grid = { t: times, v: values, stepMs, known: known.subarray(-count) };
  if (period) bridgeGaps(grid, period);
  return grid;
}
