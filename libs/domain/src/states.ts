// A classifier's rows, as stretches of one label.
import type { ClassifyRow, SourceStates } from './faults.js';

/** A pause this many times the mean step is missing data, in which nothing is known. */
const GAP_STEPS = 10;

/** Takes rows by source and then time, and hands over each source once it is whole. */
export class StateCollector {
  private key = '';
  private source?: Omit<SourceStates, 'faultRows'>;

  constructor(private readonly take: (source: Omit<SourceStates, 'faultRows'>) => void) {}

  add({ tags, t, label, metrics }: ClassifyRow): void {
    const key = JSON.stringify(tags);
    if (key !== this.key) this.end();
    this.key = key;
    const source = (this.source ??= { tags, rows: 0, stretches: [] });
    const { stretches } = source;
    const open = stretches.at(-1);
    const isJoined =
      open &&
      (source.rows < GAP_STEPS ||
        t - open.to < (GAP_STEPS * (open.to - stretches[0].from)) / source.rows);
    source.rows++;
    if (isJoined && open.label === label) {
      open.to = t + 1;
      open.rows++;
      return;
    }
    if (isJoined) open.to = t;
    stretches.push({ label, from: t, to: t + 1, rows: 1, metrics });
  }

  end(): void {
    if (this.source) this.take(this.source);
    this.source = undefined;
  }
}
