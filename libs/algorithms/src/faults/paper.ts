// The fault states of Alkasem, Liu, Zuo and Algarash (2017), which need no training.

export const STATES = ['normal', 'minor', 'serious'] as const;

const RATIO_RANGE = 2;
export const TOP_BIN = 5;

/** From 0 to 5, for a value against its window's mean. A mean of 0 counts as no change. */
export function ratioBin(value: number, mean: number): number {
  const ratio = mean === 0 ? 1 : value / mean;
  // In doubles, 1.2 / 0.4 is just under 3.
  return Math.max(Math.min(Math.floor((ratio * TOP_BIN) / RATIO_RANGE + 1e-9), TOP_BIN), 0);
}

/** An index into `STATES`. */
export const stateOfBin = (bin: number) => bin >> 1;

/** An index into `STATES`, for a percentage. */
export const stateOfBand = (value: number) => (value < 26 ? 0 : value < 75 ? 1 : 2);

/** Of the shares that the counts make, in nats. */
export function entropy(counts: number[]): number {
  let [total, sum] = [0, 0];
  for (const count of counts) {
    total += count;
    if (count > 0) sum += count * Math.log(count);
  }
  return total > 0 ? Math.max(Math.log(total) - sum / total, 0) : 0;
}

export function entropyOfEvents(events: string[]): number {
  const counts = new Map<string, number>();
  for (const event of events) counts.set(event, (counts.get(event) ?? 0) + 1);
  return counts.size > 1 ? entropy([...counts.values()]) : 0;
}

/** The variances of a random-walk level's steps, and of the noise in its readings. */
export interface KalmanNoise {
  q: number;
  r: number;
}

export interface KalmanLevel {
  level: number;
  variance: number;
}

export function kalmanNext(
  { q, r }: KalmanNoise,
  last: KalmanLevel | undefined,
  value: number,
): KalmanLevel {
  if (!last) return { level: value, variance: r };
  const gain = (last.variance + q) / (last.variance + q + r);
  return {
    level: (1 - gain) * last.level + gain * value,
    variance: (last.variance + q) * (1 - gain),
  };
}
