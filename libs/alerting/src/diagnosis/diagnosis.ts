// The fault rule: classifies one source's rows as they come, with the code of the `classify` run.
import {
  type ClassifierState,
  classifyNext,
  createClassifier,
  isFault,
  warmClassifier,
  warmUpRows,
} from '#algorithms';
import { type Episode, type Series, within } from '#domain';
import { type Changes, isOpen } from '../changes.js';
import { type Member, profileOf } from '../member.js';
import { back } from '../profile.js';
import { type Part, eachTimestamp } from '../timestamps.js';
import {
  type Case,
  caseOf,
  faultEpisode,
  noteClear,
  noteShown,
  patienceFor,
  sendCase,
} from './cases.js';
import { type Classifier, usable } from './classifier.js';
import { Rows, type RowsState, type Visit, newRows } from './rows.js';

export interface DiagnosisState {
  rows: RowsState;
  /** By class. */
  cases: Map<string, Case>;
}

export const newDiagnosis = (): DiagnosisState => ({ rows: newRows(), cases: new Map() });

/** A classifier's windows are large and follow from the readings, so they are rebuilt rather than saved. */
const windows = new WeakMap<DiagnosisState, ClassifierState>();

export class Diagnosis {
  private readonly rows: Rows;
  private readonly inputs: (Member | undefined)[];

  constructor(
    private readonly classifier: Classifier,
    private readonly members: Map<number, Member>,
    readonly state: DiagnosisState,
    private readonly changes: Changes,
  ) {
    this.inputs = classifier.inputs.map((series) => series && members.get(series.id));
    this.rows = new Rows(state.rows, classifier.model.metrics, this.inputs);
    for (const [label, { seriesId }] of state.cases)
      if (!members.has(seriesId)) state.cases.delete(label);
  }

  get isCold(): boolean {
    return !windows.has(this.state);
  }

  /** How many readings of each member `warm` needs. */
  get history(): number {
    const waiting = [...this.state.rows.waiting.values()];
    return (
      warmUpRows(this.classifier.model) +
      waiting.reduce((most, { t }) => Math.max(most, t.length), 0)
    );
  }

  warm(history: Part[]): void {
    const { model, source } = this.classifier;
    const window = createClassifier(model, source);
    windows.set(this.state, window);
    const past = { from: -Infinity, to: this.rows.next };
    const learn: Visit = (t, row) => warmClassifier(model, window, t, usable(model, row));
    this.state.rows.at = -Infinity;
    eachTimestamp(
      history.map(({ member, readings }) => ({ member, readings: within(readings, past) })),
      (t, members, values) => this.rows.give(t, members, values, learn),
    );
  }

  receive(parts: Part[], nowMs: number): void {
    this.rows.add(parts);
    this.rows.release(nowMs, this.classify);
  }

  /** For a replay, where all of a timestamp's readings are at hand. */
  receiveRow(t: number, members: Member[], values: number[]): void {
    this.rows.give(t, members, values, this.classify);
  }

  deadline(upSinceMs: number): number {
    let earliest = this.rows.deadline;
    for (const found of this.state.cases.values())
      earliest = Math.min(earliest, this.deadlineOf(found, upSinceMs));
    return earliest;
  }

  tick(nowMs: number, upSinceMs: number): void {
    if (this.rows.deadline <= nowMs) this.rows.release(nowMs, this.classify);
    for (const found of this.state.cases.values()) {
      if (this.deadlineOf(found, upSinceMs) <= nowMs)
        sendCase(this.memberOf(found), found, 'no reading has come since', false, this.changes);
    }
  }

  resume(member: Member, episode: Episode): void {
    this.state.cases.set(episode.class!, caseOf(member, episode));
  }

  episodes(): { series: Series; episode: Episode }[] {
    return Array.from(this.state.cases.values(), (found) => ({
      series: this.memberOf(found).series,
      episode: found.episode,
    }));
  }

  private readonly classify: Visit = (t, row) => {
    const { model, name, isSudden } = this.classifier;
    const { cases } = this.state;
    const prediction = classifyNext(model, windows.get(this.state)!, t, usable(model, row));
    const { label, metrics } = prediction;
    const last = cases.get(label);
    if (isFault(model, label) && !(last && isOpen(last.episode))) {
      const strongest = model.metrics.indexOf(metrics[0]);
      const column = this.inputs[strongest] ? strongest : this.inputs.findIndex(Boolean);
      const member = this.inputs[column]!;
      const value = Number.isNaN(row[column]) ? back(profileOf(member).values) || 0 : row[column];
      cases.set(label, caseOf(member, faultEpisode(member, t, value, prediction, name), last));
    }
    for (const [kind, found] of cases) {
      if (kind === label) noteShown(this.memberOf(found), found, t, isSudden, this.changes);
      else noteClear(this.memberOf(found), found, t, this.changes);
    }
  };

  private memberOf({ seriesId }: Case): Member {
    return this.members.get(seriesId)!;
  }

  private deadlineOf(found: Case, upSinceMs: number): number {
    const patience = patienceFor(this.memberOf(found), found);
    if (patience === Infinity) return Infinity;
    let heardAt = upSinceMs;
    for (const { state } of this.members.values()) heardAt = Math.max(heardAt, state.arrivals.at);
    return heardAt + patience;
  }
}
