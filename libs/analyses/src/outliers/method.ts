import type { Subject } from './subjects.js';
import type { Table } from './tables.js';

/** Readings that a method does not count as outliers give no rows. */
export const NO_SCORE = -1;
/** How often a whole subject of normal noise may give a finding. */
export const FINDING_CHANCE = 1e-4;

export interface Scorer {
  /** A score for each row. */
  scores(table: Table): Float64Array;
  /** The column that contributes most to a row's score, where there are several. */
  blame?(table: Table, row: number): number;
  /** How scores make findings: see `Fragment`. A plain ranking has none, and is screened for jumps. */
  finding?: { weight(score: number): number; reason(score: number): string };
}

export interface Judgement {
  /** For the summary. */
  report: { note?: string; [figure: string]: unknown };
  /** None when the subject has no outliers, or cannot be judged. */
  scorer?: Scorer;
}

/** A summary of one subject, gathered from its tables or from the saved summaries of its pieces. */
export interface Tally<Saved = unknown> {
  add(table: Table): void;
  save(): Saved;
  absorb(saved: Saved): void;
  /** Once a long subject's pieces are all absorbed, this may read it again, as often as it needs. */
  refine?(reread: () => AsyncIterable<Table>): Promise<void>;
  /** `hasCompany` is whether the run has other subjects, whose scores these must compare with. */
  judge(hasCompany: boolean): Judgement | Promise<Judgement>;
}

export type Method = (subject: Subject) => Tally;

export const tooFew = (needed: number): Judgement => ({
  report: { note: `Too few readings: this needs at least ${needed}` },
});

export const TOO_LARGE: Judgement = {
  report: { note: 'Some values are too large to square. Use the method sampling or knn' },
};
