// A lookout stands in for all the sleeping watches of one series, with a few numbers. It decides
// nothing: it only says when a watch might, and errs towards saying so.
import type { Readings } from '#domain';
import { type Arrival, type Arrivals, NO_PROGRESS, UPLOADS, noteArrival } from '../arrivals.js';
import {
  ERRATIC,
  NO_RUNS,
  endRun,
  isErratic,
  isErrorCode,
  isImplausible,
  isReversal,
  withSwing,
} from '../evidence/health.js';
import { UNNAMED_MOVE } from '../evidence/kinship.js';
import { GAPS, LAG_READINGS, MEMORY, WARM_UP, lowerQuantile, renewsUsual } from '../profile.js';
import { allowanceOf } from '../silence.js';
import type { Guard } from './guard.js';
import { FROZEN, MOVED, STRAYED, UNSOUND } from './signs.js';
import { numberTable } from './table.js';

/** What follows from the readings alone. */
const UNLEARNED = {
  ...NO_RUNS,
  count: 0,
  swings: 0,
  cadence: 0,
  /** The latest reading's time, and the values up to it, latest first. */
  time: NaN,
  value1: NaN,
  value2: NaN,
  value3: NaN,
  value4: NaN,
  /** No more than a profile's usual change, and the smallest change that there has been. */
  usual: 0,
  smallest: Infinity,
  weight: 0,
  movedAt: -Infinity,
  /** `longestRun` as of the last arrival noted. */
  notedRun: 0,
};
const BLANK = {
  id: 0,
  ...NO_PROGRESS,
  low: -Infinity,
  high: Infinity,
  ...UNLEARNED,
  /** When it was posted, and when its series' stored past had last changed. */
  postedAt: 0,
  revisedAt: 0,
};

/** Changes are counted by octave, from 2 ** `LEAST_OCTAVE`. The first count is of all smaller ones. */
const OCTAVES = 60;
const LEAST_OCTAVE = -20;
const OCTAVE_FLOORS = Float64Array.from(
  { length: OCTAVES },
  (_, i) => i && 2 ** (LEAST_OCTAVE + i - 1),
);
/** Under a profile's quantile, as the two forget at different times. */
const USUAL_QUANTILE = 0.6;

/** Among a row's spare cells: the gaps between uploads and between readings, and the counts by octave. */
const AT = {
  uploads: 0,
  gaps: UPLOADS,
  octaves: UPLOADS + GAPS,
  end: UPLOADS + GAPS + OCTAVES / 4,
};

const float = new DataView(new ArrayBuffer(8));

/** By its exponent, which is far quicker than a logarithm. */
function octaveOf(size: number): number {
  float.setFloat64(0, size);
  const exponent = (float.getUint16(0) >> 4) - 1023;
  return Math.min(Math.max(exponent - LEAST_OCTAVE + 1, 0), OCTAVES - 1);
}

/** What a watch that wakes cannot learn from a stretch of stored readings. */
export interface Briefing {
  arrivals: Arrivals;
  cadence: number;
  flatRun: number;
  longestRun: number;
}

/** Each method is about the row in view. */
export class Lookout extends numberTable(BLANK, AT.end) {
  /** By row, for the few series whose rules name codes of their own. */
  private readonly sentinels = new Map<number, number[]>();

  /** `guards` are of the watches that sleep. `sentinels` are the codes that any of its rules names. */
  guard(guards: Guard[], sentinels: number[]): void {
    this.low = guards.reduce((low, guard) => Math.max(low, guard.low), -Infinity);
    this.high = guards.reduce((high, guard) => Math.min(high, guard.high), Infinity);
    if (sentinels.length > 0) this.sentinels.set(this.offset, sentinels);
    else this.sentinels.delete(this.offset);
  }

  relearn({ t, v }: Readings): void {
    Object.assign(this, UNLEARNED);
    this.cells.fill(0, this.spare + AT.gaps, this.spare + AT.end);
    for (let i = 0; i < t.length; i++) this.learn(t[i], v[i]);
    this.notedRun = this.longestRun;
  }

  /** Returns the reading's signs. */
  learn(t: number, value: number): number {
    const { value1, value2 } = this;
    if (isErrorCode(value, value1)) return UNSOUND | STRAYED;
    if (this.sentinels.size > 0 && this.sentinels.get(this.offset)?.includes(value)) return STRAYED;
    let signs = value < this.low || value > this.high ? STRAYED : 0;
    const count = ++this.count;
    if (count === 1) this.value2 = this.value3 = this.value4 = value;
    else {
      const size = Math.abs(value - this.value4);
      if (count > WARM_UP && size > UNNAMED_MOVE * this.usual) {
        this.movedAt = Math.max(this.movedAt, t);
        signs |= MOVED;
      }
      this.learnSize(size, count);
      this.learnGap(Math.abs(t - this.time), count - 1);
      this.value4 = this.value3;
      this.value3 = value2;
      this.value2 = value1;
    }
    this.time = t;
    this.value1 = value;

    const wild = ERRATIC.timesUsual * Math.max(this.usual, this.smallest);
    const swings = withSwing(this.swings, isReversal(value, value1, value2, wild));
    this.swings = swings;
    if (isErratic(swings)) signs |= UNSOUND;
    if (value !== value1) endRun(this, count);
    else if (isImplausible(this, ++this.flatRun, count - this.flatRun) && value !== 0)
      signs |= FROZEN;
    return signs;
  }

  note(arrival: Arrival): void {
    this.notedRun = this.longestRun;
    const gap = noteArrival(this, arrival, this.cadence);
    if (gap === 0) return;
    const { cells } = this;
    const last = this.spare + AT.uploads + UPLOADS - 1;
    for (let i = this.spare + AT.uploads; i < last; i++) cells[i] = cells[i + 1];
    cells[last] = gap;
  }

  /** As things stood at the last arrival noted. */
  brief(): Briefing {
    const { newest, newestOnTime, at, span, firstLeap, secondLeap, gaps } = this;
    const arrivals = { newest, newestOnTime, at, span, firstLeap, secondLeap, gaps };
    return { arrivals, cadence: this.cadence, flatRun: this.flatRun, longestRun: this.notedRun };
  }

  /** Whether it may have moved late enough to bear on a sibling's reading at `t`, or the one before. */
  mayConfirm(t: number): boolean {
    return this.movedAt >= t - (LAG_READINGS + 1) * this.cadence;
  }

  /** The least that a watch would allow before it reports a silence. */
  allowance({ silentMs }: Guard): number {
    return silentMs.reduce<number>(
      (least, ms) => Math.min(least, allowanceOf(ms, this, this.cadence)),
      Infinity,
    );
  }

  /** Between uploads, oldest first. */
  get gaps(): number[] {
    return this.spareCells(AT.uploads, UPLOADS).filter((gap) => gap > 0);
  }

  private spareCells(from: number, count: number): number[] {
    const cells = [];
    for (let i = 0; i < count; i++) cells.push(this.cells[this.spare + from + i]);
    return cells;
  }

  private learnGap(gap: number, nth: number): void {
    this.cells[this.spare + AT.gaps + ((nth - 1) % GAPS)] = gap;
    if (gap !== this.cadence)
      this.cadence = lowerQuantile(this.spareCells(AT.gaps, Math.min(nth, GAPS)), 0.5);
  }

  private learnSize(size: number, count: number): void {
    const { counts } = this;
    const first = 4 * (this.spare + AT.octaves);
    counts[first + octaveOf(size)]++;
    if (size > 0 && size < this.smallest) this.smallest = size;
    if (++this.weight > MEMORY) {
      this.weight = 0;
      for (let i = first; i < first + OCTAVES; i++) this.weight += counts[i] >>= 1;
    }
    if (!renewsUsual(count)) return;
    const wanted = Math.ceil(USUAL_QUANTILE * this.weight) | 0;
    let below = counts[first];
    // No octave before that of the smallest change has any count.
    let octave = below < wanted ? Math.max(octaveOf(this.smallest) - 1, 0) : 0;
    while (below < wanted) below += counts[first + ++octave];
    this.usual = OCTAVE_FLOORS[octave];
  }
}
