// Classical additive decomposition (Macaulay 1931) of evenly spaced values.
import { meanOf } from './history.js';
import { movingAverage } from './smoothing.js';

export interface Decomposition {
  trend: Float64Array;
  /** One season, starting at the first value's place in it. Its mean is 0. */
  profile: Float64Array;
}

/** Half a season at either end has no whole window, so there the trend runs on in a straight line. */
function trendOf(values: Float64Array, period: number): Float64Array {
  const trend = movingAverage(values, { window: period, centred: true });
  const reach = period >> 1;
  const [first, last] = [reach, values.length - 1 - reach];
  const run = Math.min(period, last - first);
  const [opening, closing] = [trend[first + run] - trend[first], trend[last] - trend[last - run]];
  for (let i = 1; i <= reach; i++) {
    trend[first - i] = trend[first] - (i * opening) / run;
    trend[last + i] = trend[last] + (i * closing) / run;
  }
  return trend;
}

/** Needs two values more than a season. Those not `known` have no say in the profile. */
export function decompose(values: Float64Array, period: number, known?: Uint8Array): Decomposition {
  const trend = trendOf(values, period);
  const [sums, counts] = [new Float64Array(period), new Float64Array(period)];
  for (let i = 0; i < values.length; i++) {
    // An extended trend is a guess, and a bridged gap another: they count where nothing else does.
    const isSure = i >= period >> 1 && i < values.length - (period >> 1) && known?.[i] !== 0;
    const weight = isSure ? 1 : 1e-12;
    sums[i % period] += weight * (values[i] - trend[i]);
    counts[i % period] += weight;
  }
  const means = sums.map((sum, phase) => sum / counts[phase]);
  const centre = meanOf(means);
  return { trend, profile: means.map((mean) => mean - centre) };
}
