// Readings that a forecast should not learn from: spikes, short bursts and frozen stretches.
import { frozenStretches } from '../outliers/frozen.js';
import { robustSpread } from '../statistics.js';
import { type History, WEEK_MS, changes, interpolate } from './history.js';

/** A jump is this many usual steps. For plain noise that is seven standard deviations. */
const JUMP = 5;
const STEPS_FOR_SPREAD = 1000;
const LONGEST_BURST = 12;
/** A taller burst may last a reading for each jump in its height, while such bursts are rare. */
const TALL_BURSTS = { longest: 1000, share: 0.15 };
/** At either end there is no way back to see, so a jump that lasts longer is a new level. */
const LONGEST_OPEN_BURST = 2;
/** Older freezes hardly bear on a forecast, and finding them costs more than one pass. */
const READINGS_FOR_FREEZES = 20_000;
const CYCLES_AROUND = [-3, -2, -1, 1, 2, 3];

/** The readings from `start` up to `end`, which stand `height` away from those around them. */
export interface Suspect {
  start: number;
  end: number;
  height: number;
}

function findBursts(v: Float64Array, longest: number): Suspect[] {
  const steps = changes(v);
  // Mirrored about 0, so that a steady climb's steps count as usual.
  const latest = steps
    .subarray(-STEPS_FOR_SPREAD)
    .map((step, i) => Math.abs(step) * (i % 2 ? 1 : -1));
  const jump = JUMP * robustSpread(latest);
  const bursts: Suspect[] = [];
  for (let start = 1; start < v.length; start++) {
    const height = steps[start - 1];
    if (Math.abs(height) <= jump) continue;
    const isAway = (i: number) => (v[i] - v[start - 1]) / height > 0.5;
    const allowed = Math.max(Math.min(jump && Math.abs(height) / jump, longest), LONGEST_BURST);
    let end = start + 1;
    while (end < v.length && end - start <= allowed && isAway(end)) end++;
    const isBurst =
      end < v.length
        ? !isAway(end) && steps[end - 1] / height < -0.5
        : end - start <= LONGEST_OPEN_BURST && v[end - 1] / height < v[start] / height + 0.5;
    if (isBurst) {
      bursts.push({ start, end, height });
      start = end;
    } else if (start <= LONGEST_OPEN_BURST && bursts.length === 0) {
      bursts.push({ start: 0, end: start, height });
    }
  }
  return bursts;
}

/** A stretch that lasts to the end is left alone: it may be a full disk or a stopped pump. */
function findFreezes(v: Float64Array): Suspect[] {
  const skipped = Math.max(v.length - READINGS_FOR_FREEZES, 0);
  return frozenStretches(v.subarray(skipped))
    .map(({ start, end }) => ({ start: skipped + start, end: skipped + end, height: 0 }))
    .filter(({ end }) => end < v.length);
}

/** Too few readings cannot show what is usual, and then none is suspect. */
export function findSuspects({ v }: History): Suspect[] {
  if (v.length < 8) return [];
  const most = TALL_BURSTS.share * v.length;
  const withTall = findBursts(v, Math.min(TALL_BURSTS.longest, most));
  const lengths = withTall.map(({ start, end }) => end - start);
  const inTall = lengths.reduce((sum, length) => sum + (length > LONGEST_BURST ? length : 0), 0);
  // A series that is often in another state, such as a pump, is not at fault for it.
  const bursts = inTall <= most ? withTall : findBursts(v, LONGEST_BURST);
  return [...bursts, ...findFreezes(v)].sort((a, b) => a.start - b.start);
}

/** Leaves out those that come back each season or each week, such as a nightly backup. */
export function withoutRecurring(suspects: Suspect[], history: History, seasonMs: number) {
  const { t, v } = history;
  const middles = suspects.map(({ start, end }) => (start + end - 1) >> 1);
  const echoes = [seasonMs, WEEK_MS].map((cycleMs) => {
    const counts = new Uint8Array(suspects.length);
    for (const cycles of CYCLES_AROUND) {
      const times = Float64Array.from(middles, (middle) => t[middle] + cycles * cycleMs);
      interpolate(history, times).forEach((value, i) => {
        const isAlike = Math.abs(value - v[middles[i]]) <= Math.abs(suspects[i].height) / 2;
        if (isAlike && times[i] >= t[0] && times[i] <= t.at(-1)!) counts[i]++;
      });
    }
    return counts;
  });
  return suspects.filter((_, i) => echoes.every((counts) => counts[i] < 2));
}

export function withoutSuspects(history: History, suspects: Suspect[]): History {
  if (suspects.length === 0) return history;
  const dropped = new Uint8Array(history.t.length);
  for (const { start, end } of suspects) dropped.fill(1, start, end);
  const [t, v] = [history.t.slice(), history.v.slice()];
  let kept = 0;
  for (let i = 0; i < t.length; i++) {
    if (dropped[i]) continue;
    t[kept] = t[i];
    v[kept++] = v[i];
  }
  return { t: t.subarray(0, kept), v: v.subarray(0, kept) };
}
