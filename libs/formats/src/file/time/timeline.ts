import { InputError } from '#domain';
import type { Zone } from './zone.js';

const FIX =
  'give times with offsets, or a fixed offset such as --timezone=-07:00 if the clock has one';

const UNORDERED =
  'occurs twice as the clocks go back, and the rows are not in time order to tell which is meant';

const shown = (wall: number) => new Date(wall).toISOString().slice(0, 19).replace('T', ' ');

/** Turns one source's local times into UTC. Row order decides the hour that autumn repeats. */
export class Timeline {
  /** The size of the latest step between two different times. */
  private step = Infinity;
  private rises = 0;
  private falls = 0;
  private repeatedHourLine?: number;

  /** `last` is the time of the row before the first, where a copy resumes. */
  constructor(
    private readonly startsFalling: boolean,
    private last = NaN,
  ) {}

  toUtc(wall: number, zone: Zone, line: number): number {
    const { before, after, changeAt } = zone.offsetsNear(wall);
    const early = wall - before;
    const late = wall - after;
    let t = early < changeAt ? early : late;
    if (early >= changeAt && late < changeAt) {
      throw new InputError(
        `${shown(wall)} does not exist in ${zone.name}, whose clocks skip it. ` +
          'If this clock ignores daylight saving, give its fixed offset, as in --timezone=-07:00',
      );
    }
    if (early < changeAt && late >= changeAt) {
      this.repeatedHourLine ??= line;
      t = this.choose(early, late, wall);
    }
    if (t > this.last) this.rises++;
    else if (t < this.last) this.falls++;
    this.step = Math.abs(t - this.last) || this.step;
    return (this.last = t);
  }

  /** Refuses rows in so little order that it said nothing about a repeated hour. */
  finish(): void {
    if (this.repeatedHourLine === undefined || !this.isDisordered) return;
    throw new InputError(`line ${this.repeatedHourLine}: its time ${UNORDERED}; ${FIX}`);
  }

  private get isDisordered(): boolean {
    return Math.min(this.rises, this.falls) > 0.1 * (this.rises + this.falls);
  }

  private choose(early: number, late: number, wall: number): number {
    if (this.rises + this.falls > 50 && this.isDisordered) {
      throw new InputError(`${shown(wall)} ${UNORDERED}; ${FIX}`);
    }
    const falling = this.falls === this.rises ? this.startsFalling : this.falls > this.rises;
    const [first, second, direction] = falling ? [late, early, -1] : [early, late, 1];
    const progress = direction * (first - this.last);
    if (Number.isNaN(progress) || progress > 0) return first;
    // The same time again is the next hour in hourly data, and a repeated row in finer data.
    if (progress === 0) return this.step >= late - early ? second : first;
    if (direction * (second - this.last) >= 0) return second;
    throw new InputError(
      `${shown(wall)} occurs twice as the clocks go back, and the row order fits neither; ${FIX}`,
    );
  }
}
