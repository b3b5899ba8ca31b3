// Turns one piece's labelled rows into counts and a sample of features.
import {
  type BayesCounts,
  type Features,
  NORMAL,
  bounded,
  countColumns,
  countRow,
  createCounts,
  createFeatures,
  describeFeatures,
  featureLevels,
  observeColumns,
  observeFeatures,
  seededRandom,
} from '#algorithms';
import { type TrainRequest, firstAtOrAfter } from '#domain';
import { FOLDS, type Schema } from './fit.js';
import type { Gathering, LabelledSource } from './survey.js';

const UNLABELLED = -1;
/** The sample keeps runs of rows, since the distance to normal is also judged by how long it lasts. */
const RUN_ROWS = 64;

/** What one piece gave. */
export interface Gathered {
  source: string;
  /** Of every labelled row, by class. */
  rows: number[];
  /** For naive Bayes: of every labelled row, by fold. */
  counts: BayesCounts[];
  /** The rest is of the sampled rows, one after another. */
  labels: Uint8Array;
  folds: Uint8Array;
  values: Float32Array | Float64Array;
  signs: Float32Array;
}

export const hasCheck = ({ method }: TrainRequest, { features, classes }: Schema) =>
  method === 'ensemble' && features.kind === 'window' && classes[0] === NORMAL;

/** Single precision halves the ensemble's many features. A raw value needs all its digits. */
export const arrayFor = ({ features }: Schema) =>
  features.kind === 'raw' ? Float64Array : Float32Array;

/** Rows of numbers, added to one growing array. */
class Pile<Items extends Float32Array | Float64Array> {
  private items: Items;
  private length = 0;

  constructor(private readonly Type: new (length: number) => Items) {
    this.items = new Type(1024);
  }

  add(row: Float64Array): void {
    if (this.length + row.length > this.items.length) {
      const larger = new this.Type(2 * (this.length + row.length));
      larger.set(this.items);
      this.items = larger;
    }
    this.items.set(row, this.length);
    this.length += row.length;
  }

  all(): Items {
    return this.items.slice(0, this.length) as Items;
  }
}

export class Gatherer {
  private readonly features: Features;
  private readonly counts: BayesCounts[];
  private readonly rows: number[];
  private readonly phases: number[];
  private readonly run: number;
  private readonly values: Pile<Float32Array | Float64Array>;
  private readonly signs = new Pile(Float32Array);
  private readonly labels: number[] = [];
  private readonly folds: number[] = [];
  private span = 0;
  /** The current row's label and fold, which hold for all rows before `until`. */
  private label = UNLABELLED;
  private fold = 0;
  private until: number;

  constructor(
    request: TrainRequest,
    private readonly plan: Gathering,
    private readonly piece: LabelledSource,
  ) {
    const { classes, metrics, features } = plan.schema;
    const levels = featureLevels(features, metrics.length);
    const length = request.method === 'naive-bayes' ? FOLDS : 0;
    this.features = createFeatures(features, metrics.length);
    this.counts = Array.from({ length }, () => createCounts(levels, classes.length));
    this.rows = classes.map(() => 0);
    this.phases = classes.map(seededRandom(`${request.seed} ${piece.source} ${piece.from}`));
    this.run = hasCheck(request, plan.schema) ? RUN_ROWS : 1;
    this.values = new Pile<Float32Array | Float64Array>(arrayFor(plan.schema));
    this.until = piece.from;
  }

  addRow(t: number, readings: Float64Array): void {
    const { features, counts } = this;
    observeFeatures(features, t, readings);
    if (t >= this.until) this.locate(t);
    if (this.label === UNLABELLED) return;
    const isSampled = this.takeTurn();
    if (isSampled || counts.length > 0) describeFeatures(features, t);
    if (counts.length > 0) countRow(counts[this.fold], features.row, this.label);
    if (isSampled) this.keep();
  }

  /** The same as adding each row, for naive Bayes on raw values, and many times faster. */
  addAligned(t: Float64Array, columns: Float64Array[]): void {
    const { features } = this;
    for (let start = 0, end = 0; start < t.length; start = end) {
      if (t[start] >= this.until) this.locate(t[start]);
      end = firstAtOrAfter(t, this.until);
      if (this.label === UNLABELLED) continue;
      const stretch = columns.map((column) => column.subarray(start, end));
      countColumns(this.counts[this.fold], stretch, this.label);
      for (let at = start; (at += this.skipTurns(end - at)) < end; at++) {
        if (!this.takeTurn()) continue;
        for (let m = 0; m < columns.length; m++) features.row[m] = bounded(columns[m][at]);
        this.keep();
      }
    }
    // Later rows may lack a metric, and then need its last readings.
    observeColumns(features, t, columns);
  }

  result(): Gathered {
    return {
      source: this.piece.source,
      rows: this.rows,
      counts: this.counts,
      labels: Uint8Array.from(this.labels),
      folds: Uint8Array.from(this.folds),
      values: this.values.all(),
      signs: this.signs.all(),
    };
  }

  private locate(t: number): void {
    const [{ spans }, { cuts, schema }] = [this.piece, this.plan];
    while (spans[this.span]?.to <= t) this.span++;
    while (cuts[this.fold] <= t) this.fold++;
    const { from = Infinity, to = Infinity, label = '' } = spans.at(this.span) ?? {};
    this.label = t < from ? UNLABELLED : schema.classes.indexOf(label);
    this.until = Math.min(t < from ? from : to, cuts[this.fold] ?? Infinity);
  }

  /** Rises from 0 to 1 between one sampled run of the current label's rows and the next. */
  private progress(): number {
    const { label } = this;
    const turns =
      this.phases[label] + this.plan.rates[label] * Math.floor(this.rows[label] / this.run);
    return turns - Math.floor(turns);
  }

  /** Counts a labelled row, and says whether the sample takes it. */
  private takeTurn(): boolean {
    const isTaken = this.progress() < this.plan.rates[this.label];
    this.rows[this.label]++;
    return isTaken;
  }

  /** Counts up to `most` rows that the sample is sure not to take, and returns how many. */
  private skipTurns(most: number): number {
    const [progress, rate] = [this.progress(), this.plan.rates[this.label]];
    const skipped = progress < rate ? 0 : Math.min(Math.floor((1 - progress) / rate), most);
    this.rows[this.label] += skipped;
    return skipped;
  }

  private keep(): void {
    this.labels.push(this.label);
    this.folds.push(this.fold);
    this.values.add(this.features.row);
    if (this.run > 1) this.signs.add(this.features.signs);
  }
}
