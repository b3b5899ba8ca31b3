import type { FlagRange } from '#domain';
import { detached } from './text.js';

/** One series' quality flags, as a range for each stretch of rows that have the same. */
export class FlagRuns {
  private readonly runs: FlagRange[] = [];
  private open?: FlagRange;
  private min = Infinity;
  private max = -Infinity;

  /** Returns whether that took a new range. An empty flag ends the stretch. */
  add(t: number, flag: string): boolean {
    const { open, min, max } = this;
    this.min = Math.min(min, t);
    this.max = Math.max(max, t);
    // A range grows only outwards, so that it never comes to cover an earlier row.
    if (open?.flag === flag && t >= max && open.to === max + 1) open.to = t + 1;
    else if (open?.flag === flag && t <= min && open.from === min) open.from = t;
    else if (flag === '') this.open = undefined;
    else {
      this.open = { from: t, to: t + 1, flag: detached(flag) };
      this.runs.push(this.open);
      return true;
    }
    return false;
  }

  /** Exports join a reading's flags with semicolons. */
  ranges(): FlagRange[] {
    return this.runs.flatMap((run) =>
      run.flag.split(';').flatMap((flag) => (flag.trim() ? [{ ...run, flag: flag.trim() }] : [])),
    );
  }
}
