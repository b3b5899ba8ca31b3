// Stretches of one fault at one source, which subscribers hear of as findings.
import { type FaultModel, type Prediction, UNKNOWN, isFault } from '#algorithms';
import type { Finding, Series } from '#domain';
import type { Subject } from './subjects.js';

/** Fewer rows are a flicker. */
const LEAST_ROWS = 3;
/** A fault that returns within this many rows is the same stretch. */
const GAP_ROWS = 10;

export interface Stretch {
  source: string;
  label: string;
  from: number;
  last: number;
  rows: number;
  gapMs: number;
  /** Its most confident row. */
  peak: Prediction & { t: number; v: number; series: Series };
}

/** Collects one piece's stretches. */
export class Stretches {
  private readonly found: Stretch[] = [];
  private readonly open = new Map<string, { stretch: Stretch; row: number }>();
  private readonly latest: Float64Array;
  private row = 0;
  private first = NaN;
  private last = NaN;

  constructor(
    private readonly model: FaultModel,
    private readonly subject: Subject,
  ) {
    this.latest = new Float64Array(subject.series.length);
  }

  add(t: number, prediction: Prediction, values: Float64Array): void {
    const { label, confidence, metrics } = prediction;
    const { source, inputs, series } = this.subject;
    if (this.row++ === 0) this.first = t;
    this.last = t;
    for (let m = 0; m < values.length; m++)
      if (!Number.isNaN(values[m])) this.latest[m] = values[m];
    if (!isFault(this.model, label)) return;

    const named = inputs.indexOf(metrics[0]);
    const slot = series[named] ? named : series.findIndex(Boolean);
    // A host's state that comes from one of its machines is that machine's finding.
    if (series[slot]!.source !== source) return;
    const peak = { ...prediction, t, v: this.latest[slot], series: series[slot]! };
    const open = this.open.get(label);
    const isNew = !open || this.row - open.row > GAP_ROWS;
    const stretch = isNew
      ? { source, label, from: t, last: t, rows: 0, gapMs: 0, peak }
      : open.stretch;
    if (isNew) this.found.push(stretch);
    this.open.set(label, { stretch, row: this.row });
    stretch.last = t;
    stretch.rows++;
    if (confidence > stretch.peak.confidence) stretch.peak = peak;
  }

  get all(): Stretch[] {
    const gapMs = Math.round((GAP_ROWS * (this.last - this.first)) / Math.max(this.row - 1, 1));
    return this.found.map((stretch) => ({ ...stretch, gapMs }));
  }
}

/** Joins the stretches that pieces cut apart. The longest and surest come first. */
export function findingsOf(stretches: Stretch[], judge: string): Finding[] {
  const joined: Stretch[] = [];
  const latest = new Map<string, Stretch>();
  for (const next of stretches) {
    const key = next.source + next.label;
    const earlier = latest.get(key);
    if (earlier && next.from - earlier.last <= earlier.gapMs) {
      earlier.last = next.last;
      earlier.rows += next.rows;
      if (next.peak.confidence > earlier.peak.confidence) earlier.peak = next.peak;
    } else latest.set(key, joined[joined.push(next) - 1]);
  }
  return joined
    .filter(({ rows }) => rows >= LEAST_ROWS)
    .map(({ label, from, last, rows, gapMs, peak: { series, t, v, confidence, metrics } }) => ({
      type: `fault:${label}`,
      subject: 'source' as const,
      seriesId: series.id,
      metric: series.metric,
      tags: series.tags,
      from,
      to: last + 1,
      gapMs,
      t,
      v,
      score: rows * confidence,
      condition:
        label === UNKNOWN ? 'in a fault state never seen before' : `in fault state ${label}`,
      reasons: [
        `${judge} gave ${rows} rows the label ${label}`,
        ...(metrics.length > 0 ? [`mostly because of ${metrics.join(', ')}`] : []),
      ],
    }))
    .sort((a, b) => b.score - a.score);
}
