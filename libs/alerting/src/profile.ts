// What a series has been like, in bounded memory. It depends only on the readings, never on a rule.
import { difference } from '#algorithms';
import { firstAtOrAfter } from '#domain';

/** About how many readings the floor, the usual change and learned siblings reach back. */
export const MEMORY = 3000;
/** A change is measured over this many readings. */
export const CHANGE_SPAN = 4;
/** A clear move is this many usual changes. */
export const CLEAR_MOVE = 4;

/** The cadence is the median of this many gaps. */
export const GAPS = 7;
/** None of a series' first readings is a move. */
export const WARM_UP = 8;

const RECENT = 32;
const SAMPLE = 32;
const MOVES = 64;
const USUAL_QUANTILE = 0.75;
const FLOOR_QUANTILE = 0.1;
/** A flicker is at most this share of the reading. */
const FLICKER_SHARE = 0.02;

export interface Move {
  t: number;
  change: number;
  /** The change in usual changes. Infinite for a series that has never changed. */
  times: number;
}

export interface Profile {
  count: number;
  firstTime: number;
  /** The latest readings, oldest first. */
  times: number[];
  values: number[];
  /** The median of the latest gaps between readings. 0 until there is one. */
  cadence: number;
  /** The latest clear moves, so that a sibling's breach can look them up by time. */
  moves: Move[];
  /** Counts of changes by size, in rising quarter octaves. They halve as they age. */
  sizes: { buckets: number[]; counts: number[] };
  weight: number;
  usual: number;
  /** Values and their steps, spread evenly over the memory. */
  sample: { values: number[]; steps: number[]; stride: number; skipped: number };
  /** The sample's low and high tenth. NaN until the second reading. */
  low: number;
  high: number;
  /** Each step that no later one has matched, oldest first. */
  records: { times: number[]; sizes: number[] };
  /** When a step as large as the latest was last seen, or else the first reading's time. */
  unmatchedSince: number;
}

export function newProfile(): Profile {
  return {
    count: 0,
    firstTime: NaN,
    times: [],
    values: [],
    cadence: 0,
    moves: [],
    sizes: { buckets: [], counts: [] },
    weight: 0,
    usual: 0,
    sample: { values: [], steps: [], stride: 1, skipped: 0 },
    low: NaN,
    high: NaN,
    records: { times: [], sizes: [] },
    unmatchedSince: NaN,
  };
}

export function keepLast<T>(items: T[], item: T, limit: number): void {
  if (items.push(item) > limit) items.shift();
}

/** Counting back from 0 for the latest. NaN when there is none that old. */
export function back(items: number[], steps = 0): number {
  return steps < items.length ? items[items.length - 1 - steps] : NaN;
}

const scratch = new Float64Array(SAMPLE + 1);

/** Sorts at most `SAMPLE` values with no allocation. The answer lasts until the next call. */
function sortFew(values: number[]): Float64Array {
  for (let i = 0; i < values.length; i++) {
    let at = i;
    for (; at > 0 && scratch[at - 1] > values[i]; at--) scratch[at] = scratch[at - 1];
    scratch[at] = values[i];
  }
  return scratch;
}

/** Of a few values. Takes the lower of two ranks, so the answer is always one of them. */
export function lowerQuantile(values: number[], share: number): number {
  return sortFew(values)[Math.floor(share * (values.length - 1))];
}

/** Whether the usual change is worked out afresh at a series' `count`th reading. */
export const renewsUsual = (count: number) => count <= 64 || count % 16 === 0;

const NO_CHANGE = -10_000;

function learnSize(profile: Profile, size: number): void {
  const { sizes } = profile;
  const bucket = size > 0 ? Math.ceil(4 * Math.log2(size)) | 0 : NO_CHANGE;
  const at = firstAtOrAfter(sizes.buckets, bucket);
  if (at === sizes.buckets.length || sizes.buckets[at] !== bucket) {
    sizes.buckets.splice(at, 0, bucket);
    sizes.counts.splice(at, 0, 0);
  }
  sizes.counts[at]++;
  if (++profile.weight > MEMORY) {
    sizes.buckets = sizes.buckets.filter((_, i) => sizes.counts[i] >= 0.25);
    sizes.counts = sizes.counts.filter((count) => count >= 0.25).map((count) => count / 2);
    profile.weight = sizes.counts.reduce((sum, count) => sum + count);
  }
  if (!renewsUsual(profile.count)) return;
  const { buckets, counts } = sizes;
  const unchanged = buckets[0] === NO_CHANGE ? counts[0] : 0;
  // When a series mostly repeats its value but flickers, its smallest change is the usual one.
  const flickers = profile.weight - unchanged > Math.min(24, 0.1 * profile.weight);
  let i = 0;
  for (let below = counts[0]; below < USUAL_QUANTILE * profile.weight;) below += counts[++i];
  profile.usual = 2 ** (buckets[flickers && buckets[i] === NO_CHANGE ? 1 : i] / 4);
}

/** One reading late, so that no reading is ever compared with itself. */
function samplePrevious(profile: Profile): void {
  const { sample, values } = profile;
  if (++sample.skipped < sample.stride) return;
  sample.skipped = 0;
  sample.values.push(back(values));
  sample.steps.push(difference(back(values), back(values, 1)) || 0);
  if (sample.values.length > SAMPLE) {
    const widest = Math.ceil(MEMORY / SAMPLE);
    const isKept =
      sample.stride === widest
        ? (_: number, i: number) => i > 0
        : (_: number, i: number) => i % 2 === 0;
    sample.values = sample.values.filter(isKept);
    sample.steps = sample.steps.filter(isKept);
    sample.stride = Math.min(2 * sample.stride, widest);
  }
  const sorted = sortFew(sample.values);
  const last = sample.values.length - 1;
  const rank = Math.floor(FLOOR_QUANTILE * last);
  profile.low = sorted[rank];
  profile.high = sorted[last - rank];
}

function noteRecord(profile: Profile, t: number, size: number): void {
  const { times, sizes } = profile.records;
  while (back(sizes) < size) {
    times.pop();
    sizes.pop();
  }
  profile.unmatchedSince = times.length > 0 ? back(times) : profile.firstTime;
  // When full, the small end goes: it is the large steps that reasons speak of.
  const at = sizes.length === RECENT || back(sizes) === size ? sizes.length - 1 : sizes.length;
  times[at] = t;
  sizes[at] = size;
}

/** The last digit of a flat series turning by one. */
function isFlicker(value: number, change: number): boolean {
  const digit = Math.log10(Math.abs(change));
  return Math.abs(change / value) <= FLICKER_SHARE && Math.abs(digit - Math.round(digit)) < 1e-4;
}

function noteMove(profile: Profile, t: number, value: number, change: number): void {
  const { count, usual, values } = profile;
  // The usual change is taken wider while it rests on few readings.
  const times = change / (usual * (1 + WARM_UP / count));
  if (count <= WARM_UP || !(Math.abs(times) > CLEAR_MOVE)) return;
  // Measured from a lone spike, an ordinary reading would seem a move the other way.
  const isLike = (steps: number) => (value - back(values, steps)) / change > 0.25;
  if (!isLike(CHANGE_SPAN) && !isLike(CHANGE_SPAN - 2)) return;
  if (usual === 0 && isFlicker(value, change)) return;
  keepLast(profile.moves, { t, change, times }, MOVES);
}

/** Learns only the latest readings and their cadence. Give them in time order. */
export function learnPace(profile: Profile, t: number, value: number): void {
  const { times, values } = profile;
  if (times.length === 0) profile.firstTime = t;
  else if (t - back(times) !== profile.cadence) {
    const gaps = [t - back(times)];
    for (let i = 1; i < GAPS && i < times.length; i++)
      gaps.push(back(times, i - 1) - back(times, i));
    profile.cadence = lowerQuantile(gaps, 0.5);
  }
  keepLast(times, t, RECENT);
  keepLast(values, value, RECENT);
}

/** Give readings in time order. */
export function learn(profile: Profile, t: number, value: number): void {
  const { values } = profile;
  if (profile.count++ > 0) {
    const change = difference(value, back(values, Math.min(CHANGE_SPAN, values.length) - 1));
    noteMove(profile, t, value, change);
    learnSize(profile, Math.abs(change));
    samplePrevious(profile);
    noteRecord(profile, t, Math.abs(value - back(values)));
  }
  learnPace(profile, t, value);
}

/** The reading in force at `t`. NaN if it is stale, or too far back to be remembered. */
export function valueAt({ times, values, cadence }: Profile, t: number): number {
  const i = times.findLastIndex((time) => time <= t);
  return i >= 0 && t - times[i] <= 1.5 * cadence ? values[i] : NaN;
}

/** A move still counts for two more readings. */
export const LAG_READINGS = 2.5;

/** The latest move of over `times` usual changes in a direction, from just before `from` to `to`. */
export function moveIn(
  { moves, cadence }: Profile,
  from: number,
  to: number,
  direction: number,
  times: number,
): Move | undefined {
  for (let i = moves.length - 1; i >= 0 && moves[i].t >= from - LAG_READINGS * cadence; i--) {
    if (moves[i].t <= to && moves[i].times * direction > times) return moves[i];
  }
  return undefined;
}
