import { InputError, quote } from '#domain';

/** Roughly how many bytes of times and texts one file may have remembered. */
const MEMORY_BYTES = 64 * 1024 * 1024;
const BYTES_PER_ROW = 64;

/** What all sources of one file share. */
export class RepeatTally {
  bytes = 0;
  rows = 0;
  firstLine = 0;
}

/** The names and cells of a row's text columns, as one text that is equal for equal rows. */
export function labelOf(pairs: [name: string, cell: string][]): string {
  return pairs.length === 0 ? '' : JSON.stringify(pairs);
}

function difference(a: string, b: string) {
  const [one, other] = [a, b].map((text) => new Map<string, string>(JSON.parse(text || '[]')));
  const name =
    [...one.keys(), ...other.keys()].find((key) => one.get(key) !== other.get(key)) ?? '';
  const cells = [one, other].map((cells) => quote(cells.get(name) ?? '')).join(' and ');
  const fix =
    `If it tells sources apart, give --tag-columns ${quote(name)}; if it names the metric, ` +
    `--series-column ${quote(name)}; if a later row should replace an earlier one, --keep-last`;
  return { where: `column ${quote(name)} (${cells})`, fix };
}

/**
 * Watches one source's rows for repeated times. Rows that share a time but differ in a text column
 * may come from two stations, so they are refused instead of overwriting each other.
 */
export class Repeats {
  private min = Infinity;
  private max = -Infinity;
  private last = NaN;
  private lastLabel?: string;
  /** Another label than the last, once there has been one. */
  private otherLabel?: string;
  /** Rows in time order are only listed; the map is made when a row needs looking up. */
  private times: number[] = [];
  private labels: string[] = [];
  private readonly byTime = new Map<number, string>();
  private forgot = false;

  constructor(private readonly tally: RepeatTally) {}

  add(t: number, label: string, line: number): void {
    const changed = label !== this.lastLabel;
    if (changed) this.otherLabel = this.lastLabel;
    const earlier = t === this.last ? this.lastLabel : this.lookUp(t);
    if (earlier !== undefined) {
      if (earlier !== label) {
        const { where, fix } = difference(earlier, label);
        throw new InputError(`an earlier row has the same time but differs in ${where}. ${fix}`);
      }
      this.tally.rows++;
      this.tally.firstLine ||= line;
    } else if (this.forgot && this.otherLabel !== undefined && t >= this.min && t <= this.max) {
      const { where, fix } = difference(this.otherLabel, label);
      throw new InputError(
        `the rows are out of time order and too many to check for ones that share a time but differ in ${where}. ${fix}`,
      );
    } else if (this.tally.bytes < MEMORY_BYTES) {
      this.tally.bytes += BYTES_PER_ROW + (changed ? label.length : 0);
      this.times.push(t);
      this.labels.push(changed ? label : (this.lastLabel ?? label));
    } else this.forgot = true;
    if (t < this.min) this.min = t;
    if (t > this.max) this.max = t;
    this.last = t;
    if (changed) this.lastLabel = label;
  }

  private lookUp(t: number): string | undefined {
    if (t < this.min || t > this.max) return undefined;
    if (this.times.length > 0) {
      this.times.forEach((time, i) => this.byTime.set(time, this.labels[i]));
      this.times = [];
      this.labels = [];
    }
    return this.byTime.get(t);
  }
}
