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

/** Evenly spaced times that have one label. */
interface Run {
  start: number;
  end: number;
  step: number;
  label: string;
}

/** Runs in rising order, packed, as unevenly spaced times make one for every two readings. */
class Runs {
  private numbers = new Float64Array(4);
  private length = 0;
  private readonly labels: string[] = [];

  push({ start, end, step, label }: Run): void {
    if (this.length === this.numbers.length) {
      const larger = new Float64Array(2 * this.length);
      larger.set(this.numbers);
      this.numbers = larger;
    }
    if (label !== this.labels.at(-1)) this.labels.push(label);
    this.numbers.set([start, end, step, this.labels.length - 1], this.length);
    this.length += 4;
  }

  /** The last that starts at or before the time, or else the first. */
  near(t: number): Run {
    let [low, high] = [0, this.length / 4 - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.numbers[4 * middle] <= t) low = middle;
      else high = middle - 1;
    }
    const [start, end, step, label] = this.numbers.subarray(4 * low);
    return { start, end, step, label: this.labels[label] };
  }
}

/**
 * The times that one series has had, each with its row's label. Evenly spaced times in rising or
 * falling order take no room, so a logger's file of any size fits. It is itself the latest run.
 */
export class SeenTimes implements Run {
  start = NaN;
  end = NaN;
  step = 0;
  label = '';
  /** Two of its labels, once they have differed. */
  twoLabels?: [string, string];
  /** Set once a time could not be checked against all earlier ones. */
  isUnsure = false;
  /** Times are multiplied by this, so that they rise. It is 0 until there are two. */
  private direction = 0;
  private earlier?: Runs;
  private strays?: Map<number, string>;
  private forgot = false;

  constructor(private readonly memory: TimesMemory) {}

  /** The label that this time had before, or undefined when it is new. */
  add(t: number, label: string): string | undefined {
    if (this.direction === 0) {
      if (Number.isNaN(this.start)) return this.begin(t, label);
      if (t === this.start) return this.label;
      this.direction = Math.sign(t - this.start);
      this.begin(this.direction * this.start, this.label);
    }
    if (label !== this.label) this.twoLabels ??= [this.label, label];
    const key = this.direction * t;
    if (key <= this.end) return this.addEarlier(key, label);

    if (label === this.label && (this.step === 0 || key - this.end === this.step)) {
      this.step = key - this.end;
      this.end = key;
      return undefined;
    }
    if (this.hasRoom(label)) (this.earlier ??= new Runs()).push(this);
    return this.begin(key, label);
  }

  private begin(key: number, label: string): undefined {
    this.start = this.end = key;
    this.step = 0;
    this.label = label;
  }

  private hasRoom(label: string): boolean {
    this.forgot ||= !this.memory.take(label === this.label ? '' : label);
    return !this.forgot;
  }

  private addEarlier(key: number, label: string): string | undefined {
    const run = key < this.start && this.earlier ? this.earlier.near(key) : this;
    if (key >= run.start && key <= run.end && (key - run.start) % (run.step || 1) === 0)
      return run.label;
    const stray = this.strays?.get(key);
    if (stray !== undefined) return stray;
    this.isUnsure ||= this.forgot;
    if (this.hasRoom(label)) (this.strays ??= new Map()).set(key, label);
    return undefined;
  }
}
