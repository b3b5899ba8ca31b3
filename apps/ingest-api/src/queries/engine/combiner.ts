// Combines series, one at a time, at each time that any of them has a point.
import { type Readings, type Reducer, type Summaries, firstAtOrAfter } from '#domain';
import type { Pacer } from '#storage';
import { VALUE_REDUCERS, checkPoints, isSummaryReducer, reduceSummaries } from './reducers.js';

export class Combiner {
  private readonly all: Summaries;
  /** For a reducer that needs them, each time's values side by side. */
  private readonly values: Float64Array | undefined;

  constructor(
    t: Float64Array,
    private readonly members: number,
    private readonly reducer: Reducer,
    private readonly interpolates: boolean,
  ) {
    const column = (value: number) => new Float64Array(t.length).fill(value);
    this.all = {
      t,
      count: column(0),
      sum: column(0),
      min: column(Infinity),
      max: column(-Infinity),
    };
    if (isSummaryReducer(reducer)) return;
    checkPoints(t.length * members);
    this.values = new Float64Array(t.length * members);
  }

  /** A series takes no part before its first point or after its last. */
  add({ t, v }: Readings): void {
    const { values, members, interpolates } = this;
    const { t: times, count, sum, min, max } = this.all;
    const end = firstAtOrAfter(times, t[t.length - 1] + 1);
    for (let at = firstAtOrAfter(times, t[0]), i = 0; at < end; at++) {
      while (t[i] < times[at]) i++;
      let value = v[i];
      if (t[i] > times[at]) {
        if (!interpolates) continue;
        value = v[i - 1] + ((times[at] - t[i - 1]) * (v[i] - v[i - 1])) / (t[i] - t[i - 1]);
      }
      if (Number.isNaN(value)) continue;
      if (values) values[at * members + count[at]] = value;
      count[at]++;
      sum[at] += value;
      if (value < min[at]) min[at] = value;
      if (value > max[at]) max[at] = value;
    }
  }

  async finish(pacer: Pacer): Promise<Readings> {
    const { all, values, members, reducer } = this;
    const { t, count } = all;
    if (isSummaryReducer(reducer)) {
      const v = reduceSummaries(reducer, all);
      return {
        t,
        v: reducer === 'count' ? v : v.map((value, at) => (count[at] > 0 ? value : NaN)),
      };
    }
    const v = new Float64Array(t.length).fill(NaN);
    for (let at = 0; at < t.length; at++) {
      const start = at * members;
      if (count[at] > 0)
        v[at] = VALUE_REDUCERS[reducer](values!.subarray(start, start + count[at]));
      if (pacer.isDue) await pacer.rest();
    }
    return { t, v };
  }
}
