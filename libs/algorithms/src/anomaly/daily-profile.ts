import { SETTINGS } from './settings.js';

const DAY_MS = 86_400_000;

/** What a series usually reads in each slot of the UTC day. */
export interface DailyProfile {
  /** For each slot, its mean on each of the last few days that had readings in it. */
  means: number[][];
  /** The slot being filled, counted from the epoch. */
  slot: number;
  count: number;
  mean: number;
  usual: number;
  /** Whether `usual` rests on enough days to raise an alarm. */
  isSettled: boolean;
}

export function createDailyProfile(): DailyProfile {
  const means = Array.from({ length: SETTINGS.slotsPerDay }, (): number[] => []);
  return { means, slot: 0, count: 0, mean: 0, usual: NaN, isSettled: false };
}

/** Learns the reading and returns what earlier days had at this time, or NaN if they had none. */
export function advanceProfile(profile: DailyProfile, timeMs: number, value: number): number {
  const slot = Math.floor(timeMs / (DAY_MS / SETTINGS.slotsPerDay));
  if (slot !== profile.slot) {
    closeSlot(profile);
    profile.slot = slot;
    // A median, so that today's anomaly does not come back inverted tomorrow.
    const means = meansOfSlot(profile);
    profile.usual = median(means);
    profile.isSettled = means.length >= SETTINGS.minProfileDays;
  }
  profile.count += 1;
  profile.mean += (value - profile.mean) / profile.count;
  return profile.usual;
}

function closeSlot(profile: DailyProfile): void {
  if (profile.count === 0) return;
  const means = meansOfSlot(profile);
  means.push(profile.mean);
  if (means.length > SETTINGS.profileDays) means.shift();
  profile.count = 0;
  profile.mean = 0;
}

function meansOfSlot({ means, slot }: DailyProfile): number[] {
  // `at` also wraps the negative slots before 1970.
  return means.at(slot % means.length) ?? [];
}

function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const below = sorted[(sorted.length - 1) >> 1] ?? NaN;
  const above = sorted[sorted.length >> 1] ?? NaN;
  return (below + above) / 2;
}
