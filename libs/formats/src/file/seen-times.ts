/** Roughly how many bytes of times and labels one file may have remembered. */
const MEMORY_BYTES = 64 * 1024 * 1024;
const ENTRY_BYTES = 64;

/** What all series of one file share. */
export class TimesMemory {
  private bytes = 0;

  take(label: string): boolean {
    return (this.bytes += ENTRY_BYTES + label.length) < MEMORY_BYTES;
  }
}

/**
 * The times that one series has had, each with its row's label. Evenly spaced times in rising or
 * falling order take no room, so a logger's file of any size fits.
 */
export class SeenTimes {
  /** Set once a time could not be checked against all earlier ones. */
  isUnsure = false;
  /** The latest label, and another if there has been one. */
  label = '';
  otherLabel?: string;
  /** Times are multiplied by this, so that they rise. */
  private direction = 1;
  private first = NaN;
  private run = { start: NaN, end: NaN, step: 0, label: '' };
  /** Finished runs, in order. */
  private runs?: (typeof this.run)[];
  private strays?: Map<number, string>;
  private forgot = false;

  constructor(private readonly memory: TimesMemory) {}

  /** The label that this time had before, or undefined when it is new. */
  add(t: number, label: string): string | undefined {
    const { run } = this;
    if (Number.isNaN(this.first)) {
      this.first = run.start = run.end = t;
      this.label = run.label = label;
      return undefined;
    }
    const isNewLabel = label !== this.label;
    if (isNewLabel) [this.otherLabel, this.label] = [this.label, label];
    if (t < this.first && run.step === 0 && !this.runs && !this.forgot && this.direction === 1) {
      this.direction = -1;
      this.first = run.start = run.end = -this.first;
    }
    const key = this.direction * t;
    if (key <= run.end) return this.addEarlier(key, label, isNewLabel);

    if (label === run.label && (run.step === 0 || key - run.end === run.step)) {
      run.step = key - run.end;
      run.end = key;
      return undefined;
    }
    if (this.hasRoom(label, isNewLabel)) (this.runs ??= []).push({ ...run });
    run.start = run.end = key;
    run.step = 0;
    run.label = label;
    return undefined;
  }

  private hasRoom(label: string, isNewLabel: boolean): boolean {
    this.forgot ||= !this.memory.take(isNewLabel ? label : '');
    return !this.forgot;
  }

  private addEarlier(key: number, label: string, isNewLabel: boolean): string | undefined {
    const { start, end, step, label: before } = this.runAt(key);
    if (key >= start && key <= end && (key - start) % (step || 1) === 0) return before;
    const stray = this.strays?.get(key);
    if (stray !== undefined) return stray;
    this.isUnsure ||= this.forgot;
    if (this.hasRoom(label, isNewLabel)) (this.strays ??= new Map()).set(key, label);
    return undefined;
  }

  /** The last run that starts at or before the key, if any does. */
  private runAt(key: number) {
    const { runs, run } = this;
    if (!runs || key >= run.start) return run;
    let [low, high] = [0, runs.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (runs[middle].start <= key) low = middle;
      else high = middle - 1;
    }
    return runs[low];
  }
}
