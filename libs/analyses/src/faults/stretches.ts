// Stretches of one fault at one source, which subscribers hear of as findings.
import {
  type ColumnPredictions,
  type FaultModel,
  type Prediction,
  UNKNOWN,
  classifyNext,
  createClassifier,
  isFault,
} from '#algorithms';
import { FINDINGS_PER_RUN, type Finding, type Series } from '#domain';
import type { Subject } from './subjects.js';

/** Fewer rows are a flicker. */
const LEAST_ROWS = 3;
/** A fault that returns within this many rows is the same stretch. */
const GAP_ROWS = 10;

interface Peak extends Prediction {
  t: number;
  v: number;
  series: Series;
}

/** A row that was judged in bulk. Most stretches are dropped, so it is explained only at the end. */
interface BarePeak {
  t: number;
  confidence: number;
  values: number[];
}

const NO_PEAK: BarePeak = { t: NaN, confidence: -1, values: [] };

export interface Stretch<P = Peak> {
  source: string;
  label: string;
  from: number;
  last: number;
  rows: number;
  gapMs: number;
  /** Its most confident row. */
  peak: P;
}

type AnyStretch = Stretch<{ confidence: number }>;

/** Collects one piece's stretches. */
export class Stretches {
  private readonly found: Stretch<Peak | BarePeak>[] = [];
  private readonly open = new Map<string, { stretch: Stretch<Peak | BarePeak>; row: number }>();
  private readonly latest: Float64Array;
  private rows = 0;
  private first = NaN;
  private last = NaN;

  constructor(
    private readonly model: FaultModel,
    private readonly subject: Subject,
  ) {
    this.latest = new Float64Array(subject.series.length);
  }

  add(t: number, prediction: Prediction, values: Float64Array): void {
    const row = this.pass(t, t, 1);
    for (let m = 0; m < values.length; m++)
      if (!Number.isNaN(values[m])) this.latest[m] = values[m];
    if (!isFault(this.model, prediction.label)) return;

    const peak = this.peakOf(t, prediction, this.latest);
    // A host's state that comes from one of its machines is that machine's finding.
    if (peak.series.source !== this.subject.source) return;
    const stretch = this.extend(row, t, peak.label);
    if (peak.confidence > stretch.peak.confidence) stretch.peak = peak;
  }

  /** The same as adding each row. */
  addColumns(t: Float64Array, predictions: ColumnPredictions, columns: Float64Array[]): void {
    const start = this.pass(t[0], t[t.length - 1], t.length);
    const valuesAt = (at: number) => columns.map((column) => column[at]);
    this.latest.set(valuesAt(t.length - 1));
    predictions.forEachFault((at, label, confidence) => {
      const stretch = this.extend(start + at, t[at], label);
      if (confidence > stretch.peak.confidence)
        stretch.peak = { t: t[at], confidence, values: valuesAt(at) };
    });
  }

  /** Those that could be findings, alone or joined to another piece's. */
  notable(): Stretch[] {
    const gapMs = Math.round((GAP_ROWS * (this.last - this.first)) / Math.max(this.rows - 1, 1));
    for (const stretch of this.found) stretch.gapMs = gapMs;
    const state = createClassifier(this.model);
    const explain = ({ t, values }: BarePeak) =>
      this.peakOf(t, classifyNext(this.model, state, t, values), values);
    return notableOf(this.found).map(({ peak, ...rest }) => ({
      peak: 'values' in peak ? explain(peak) : peak,
      ...rest,
    }));
  }

  /** Counts rows, and returns the number of the first. */
  private pass(first: number, last: number, rows: number): number {
    if (this.rows === 0) this.first = first;
    this.last = last;
    return (this.rows += rows) - rows;
  }

  private peakOf(t: number, prediction: Prediction, values: ArrayLike<number>): Peak {
    const { inputs, series } = this.subject;
    const named = inputs.indexOf(prediction.metrics[0]);
    const slot = series[named] ? named : series.findIndex(Boolean);
    return { t, v: values[slot], series: series[slot]!, ...prediction };
  }

  /** Adds a row to its fault's open stretch, or to a new one. */
  private extend(row: number, t: number, label: string): Stretch<Peak | BarePeak> {
    let open = this.open.get(label);
    if (!open || row - open.row > GAP_ROWS) {
      const { source } = this.subject;
      open = {
        stretch: { source, label, from: t, last: t, rows: 0, gapMs: 0, peak: NO_PEAK },
        row,
      };
      this.found.push(open.stretch);
      this.open.set(label, open);
    }
    open.row = row;
    open.stretch.last = t;
    open.stretch.rows++;
    return open.stretch;
  }
}

/** Joins the stretches that pieces cut apart. `ends` are each fault's first and last at each source. */
function join<S extends AnyStretch>(stretches: S[]): { joined: S[]; ends: S[] } {
  const [joined, firsts]: S[][] = [[], []];
  const sources = new Map<string, Map<string, S>>();
  for (const next of stretches) {
    if (!sources.has(next.source)) sources.set(next.source, new Map());
    const latest = sources.get(next.source)!;
    const earlier = latest.get(next.label);
    if (earlier && next.from - earlier.last <= earlier.gapMs) {
      earlier.last = next.last;
      earlier.rows += next.rows;
      earlier.gapMs = next.gapMs;
      if (next.peak.confidence > earlier.peak.confidence) earlier.peak = next.peak;
      continue;
    }
    if (!earlier) firsts.push(next);
    joined.push(next);
    latest.set(next.label, next);
  }
  const lasts = [...sources.values()].flatMap((latest) => [...latest.values()]);
  return { joined, ends: [...firsts, ...lasts] };
}

const scoreOf = ({ rows, peak }: AnyStretch) => rows * peak.confidence;

/** The longest and surest come first. */
const strongest = <S extends AnyStretch>(stretches: S[]) =>
  stretches
    .filter(({ rows }) => rows >= LEAST_ROWS)
    .sort((a, b) => scoreOf(b) - scoreOf(a))
    .slice(0, FINDINGS_PER_RUN);

/** Drops what cannot be among a run's findings, whatever comes before and after. */
export function notableOf<S extends AnyStretch>(stretches: S[]): S[] {
  const { joined, ends } = join(stretches);
  const open = new Set(ends);
  const kept = new Set(strongest(joined.filter((stretch) => !open.has(stretch))));
  return joined.filter((stretch) => open.has(stretch) || kept.has(stretch));
}

export function findingsOf(stretches: Stretch[], judge: string): Finding[] {
  return strongest(join(stretches).joined).map((stretch) => {
    const { label, from, last, rows, gapMs, peak } = stretch;
    const { series, t, v, metrics } = peak;
    return {
      type: `fault:${label}`,
      subject: 'source',
      seriesId: series.id,
      metric: series.metric,
      tags: series.tags,
      from,
      to: last + 1,
      gapMs,
      t,
      v,
      score: scoreOf(stretch),
      condition:
        label === UNKNOWN ? 'in a fault state never seen before' : `in fault state ${label}`,
      reasons: [
        `${judge} gave ${rows} rows the label ${label}`,
        ...(metrics.length > 0 ? [`mostly because of ${metrics.join(', ')}`] : []),
      ],
    };
  });
}
