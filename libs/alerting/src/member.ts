// One series in a watch: what is remembered of it, and how it stands to its siblings.
import type { DetectorState } from '#algorithms';
import type { Check, Episode, Readings, Sensor, Series, Upstream } from '#domain';
import { type Arrivals, newArrivals } from './arrivals.js';
import type { Outline } from './forecast/outline.js';
import type { Warning } from './forecast/warning.js';
import { type Profile, newProfile } from './profile.js';
import { type BySign, SIGNS, type Settings, type Sign, slotOf } from './rule/settings.js';

/** A limit and the usual level under it, both multiplied by the breach's sign. */
export interface Threshold {
  limit: number;
  floor: number;
}

/** Fading counts of shared readings, of the series' own clear rises, and of a sibling's moves. */
export interface Kinship {
  id: number;
  direction: Sign;
  readings: number;
  rises: number;
  moves: number;
  together: number;
}

/** What has been learned about breaches in one direction. */
export interface SideMemory {
  /** When the series last spiked and fell straight back. */
  collapses: number[];
  /** Whether a sibling backed the latest reading. */
  wasBacked: boolean;
  siblings: Kinship[];
  /** For `rises` and `falls`: each reading of the window that no later one undercuts. */
  troughs: { t: number; x: number }[];
}

export interface Runs {
  /** Readings in a row with the same value, and the longest such run that was healthy. */
  flatRun: number;
  longestRun: number;
  /** Fading share of readings that repeated the one before. */
  repeatShare: number;
}

export interface Health extends Runs {
  outOfRange: number;
  flatSince: number;
  /** One bit for each of the latest readings: whether it reversed a wild swing. */
  swings: number;
  /** Fading mean of the gap to the twin. */
  twinGap: number;
}

/** Everything here follows from the readings alone, so it can be rebuilt from storage. */
export interface Memory {
  profile: Profile;
  sides: BySign<SideMemory>;
  health: Health;
  detector?: DetectorState;
  outline?: Outline;
  /** Readings since the detector last found anything unusual. */
  calm: number;
}

export type Doubt =
  'jump' | 'rate' | 'gap' | 'collapses' | 'habit' | 'range' | 'condition' | 'fault' | 'twin';

/** A sibling that may confirm, by a move in this direction. */
export interface Witness {
  id: number;
  direction: Sign;
  isNamed: boolean;
}

/** A breach is kept after it ends, as the next may carry on from it. */
export interface Breach extends Threshold {
  sign: Sign;
  episode: Episode;
  /** How many readings breached, and when the last did. */
  readings: number;
  lastAt: number;
  /** Among its own steps and those leading into it. */
  largestStep: number;
  /** For an anomaly rule, what the detector saw. */
  anomaly?: string;
  witnesses: Witness[];
  doubts: Partial<Record<Doubt, string>>;
  /** Breaches that recur before their pauses add up count as one, and share their doubts. */
  chain: {
    startedAt: number;
    pausedMs: number;
    doubts: Breach['doubts'];
  };
  /** When the last event before this breach ended. */
  lastEventEnd?: number;
  /** For a sent alert, since when its readings have been clear. */
  clearSince?: number;
}

export interface Fault {
  episode: Episode;
  /** Good readings in a row. */
  passed: number;
  isRecurring: boolean;
}

export interface MemberState {
  memory: Memory;
  arrivals: Arrivals;
  /** The latest in each direction. */
  breaches: BySign<Breach>;
  /** Glitches that a late sibling may yet confirm, and sent anomalies that a larger one overtook. */
  earlier: Breach[];
  faults: Partial<Record<Check, Fault>>;
  warning?: Warning;
  /** Silence is counted from this moment on our clock. Undefined when it is not being counted. */
  quietSince?: number;
}

export interface Member {
  series: Series;
  state: MemberState;
  sensor: Sensor;
  /** Its profile has only the latest readings and their cadence. */
  isPlain: boolean;
  /** Undefined for a series that is only there as a sibling. */
  settingsAt?: (t: number) => Settings;
  named: { member: Member; moves: 'with' | 'against' | 'either' }[];
  /** Siblings that may prove, from their past, to be worth listening to. */
  candidates: Member[];
  hazards: { member: Member; name: string; above?: number; below?: number }[];
  twins: Member[];
  /** The members that this one can confirm. */
  dependents: Member[];
  /** What a lookout has seen of the series' runs, over a longer past than a warm-up reads. */
  runs?: Pick<Runs, 'flatRun' | 'longestRun'>;
  /** Filled by the caller, when the watch asks for it. */
  upstream: (Upstream & { readings: Readings })[];
}

function newSide(collapses: number[]): SideMemory {
  return { collapses, wasBacked: false, siblings: [], troughs: [] };
}

/** Collapses are remembered for longer than a warm-up reads, so those of `old` before `untilMs` stay. */
export function newMemory(old?: Memory, untilMs = Infinity): Memory {
  const health = {
    outOfRange: 0,
    flatRun: 0,
    flatSince: 0,
    longestRun: 0,
    repeatShare: 0,
    swings: 0,
    twinGap: 0,
  };
  const sides: Memory['sides'] = {};
  for (const sign of SIGNS) {
    const collapses = old?.sides[slotOf(sign)]?.collapses.filter((t) => t < untilMs);
    if (collapses?.length) sides[slotOf(sign)] = newSide(collapses);
  }
  return { profile: newProfile(), sides, health, calm: 0 };
}

export function newMemberState(): MemberState {
  return { memory: newMemory(), arrivals: newArrivals(), breaches: {}, earlier: [], faults: {} };
}

export function sideOf({ state: { memory } }: Member, sign: Sign): SideMemory {
  return (memory.sides[slotOf(sign)] ??= newSide([]));
}

export function breachesOf({ state }: Member): Breach[] {
  return [...state.earlier, ...Object.values(state.breaches)];
}

export const profileOf = (member: Member): Profile => member.state.memory.profile;
