// One rule on one source. Live alerts and backtests drive the same object: it takes time as an
// argument, sees only the past, and treats equal timestamps as one step.
import {
  type Episode,
  type Readings,
  type RuleRequest,
  type Series,
  type SeriesRange,
  type TimeRange,
  selects,
  sliceReadings,
} from '#domain';
import { UPLOADS, hasArrived, keepNew, noteArrival } from './arrivals.js';
import { type Change, Changes, isOpen } from './changes.js';
import { classifierFor } from './diagnosis/classifier.js';
import { Diagnosis } from './diagnosis/diagnosis.js';
import { awaitsSibling, siftWitnesses } from './evidence/siblings.js';
import { lookAhead, lookAheadOver } from './forecast/warning.js';
import { holdDeadline } from './holds.js';
import type { Briefing } from './lookout/lookout.js';
import { type Breach, type Member, breachesOf, profileOf } from './member.js';
import { back, keepLast } from './profile.js';
import { resumeEpisode } from './resume.js';
import type { Knowledge } from './rule/knowledge.js';
import { chooseMembers } from './rule/members.js';
import { SIGNS, hasBreaches, slotOf } from './rule/settings.js';
import { fixedLimit } from './rule/threshold.js';
import { endSilence, expectReadings, openSilence, silenceDeadline } from './silence.js';
import { step } from './step.js';
import { type Part, eachTimestamp } from './timestamps.js';
import { expire, seekBacking } from './verdict.js';
import { WARM_UP_READINGS, historyLength, historyRanges, relearn } from './warm-up.js';
import { type WatchState, asleep, carryOver } from './watch-state.js';

export class Watch {
  readonly members: Member[];
  readonly state: WatchState;
  private readonly rule: RuleRequest;
  private readonly byId: Map<number, Member>;
  private readonly selected: Member[];
  private readonly changes = new Changes();
  private readonly diagnosis?: Diagnosis;
  private isWidened: boolean;

  /** `source` is all the series of one source. `saved` may be from before it or the rule changed. */
  constructor(knowledge: Knowledge, source: Series[], saved?: WatchState, isNarrow = false) {
    const { select, when } = (this.rule = knowledge.rule);
    const chosen = source.filter((series) => selects(select, series));
    const classifier = when.fault && classifierFor(when.fault, chosen, knowledge.model);
    const followed = when.fault ? (classifier?.inputs ?? []).filter((series) => !!series) : source;
    this.members = chooseMembers(knowledge, followed, !isNarrow, saved?.members);
    this.isWidened = !isNarrow && saved?.isNarrow === true;
    this.byId = new Map(this.members.map((member) => [member.series.id, member]));
    this.selected = this.members.filter(({ settingsAt }) => settingsAt);
    this.state = carryOver(knowledge, this.byId, saved, isNarrow);
    this.diagnosis =
      classifier && new Diagnosis(classifier, this.byId, this.state.diagnosis!, this.changes);
    if (this.diagnosis?.isCold) this.state.isCold = true;
  }

  /** Whether rejected readings are to be kept from it, in its history and as they arrive. */
  get skipsRejected(): boolean {
    return this.rule.when.forecast !== undefined;
  }

  /** Whether it is narrow, and has found spikes in its history that a sibling might excuse. */
  get missesSiblings(): boolean {
    const hasCollapsed = ({ state }: Member) =>
      Object.values(state.memory.sides).some(({ collapses }) => collapses.length > 0);
    return this.state.isNarrow && this.selected.some(hasCollapsed);
  }

  /** Turns cold if a member's stored past has changed since its memory was built. */
  noteRevisions(revisedAt: (series: Series) => number): void {
    const latest = this.members.reduce((at, { series }) => Math.max(at, revisedAt(series)), 0);
    if (latest <= this.state.revisedAt) return;
    Object.assign(this.state, { revisedAt: latest, isCold: true });
    for (const { state } of this.members) state.memory.sides = {};
  }

  /** Takes over from the lookouts, for each member whose readings it has not been following. */
  catchUp(briefingOf: (series: Series) => Briefing): void {
    for (const member of this.members) {
      const { arrivals, cadence, ...runs } = briefingOf(member.series);
      member.runs = runs;
      if (hasArrived(member.state.arrivals)) continue;
      member.state.arrivals = arrivals;
      profileOf(member).cadence = cadence;
    }
  }

  /** The state to save when lookouts take over, unless they could then miss something. */
  asleep(): WatchState | undefined {
    const mustWait = (member: Member) =>
      (this.rule.when.silent && member.state.quietSince !== member.state.arrivals.at) ||
      awaitsSibling(member);
    if (this.openEpisodes().length > 0 || this.selected.some(mustWait)) return undefined;
    return asleep(this.state, this.selected);
  }

  /** The new readings among those that arrived, by series id, at `nowMs`. */
  admit(arrived: Iterable<[number, Readings]>, nowMs: number): Part[] {
    const parts: Part[] = [];
    for (const [id, all] of arrived) {
      const member = this.byId.get(id);
      if (!member) continue;
      const arrival = { t: all.t, start: 0, end: all.t.length, nowMs };
      keepNew(member.state.arrivals, arrival, profileOf(member).cadence);
      if (arrival.start === arrival.end) continue;
      const isWhole = arrival.end - arrival.start === all.t.length;
      const readings = isWhole ? all : sliceReadings(all, arrival.start, arrival.end);
      parts.push({ member, readings });
      // They were taken for history, or follow a clock that was put back.
      if (readings.t[0] <= back(profileOf(member).times)) this.state.isCold = true;
    }
    return parts;
  }

  /** For each member, the history to give to `warm` before these parts are judged. */
  historyBefore(parts: Part[], fallbackMs: number, readings = WARM_UP_READINGS): SeriesRange[] {
    const history = historyLength(this.rule, readings, this.diagnosis);
    return historyRanges(this.members, parts, fallbackMs, history);
  }

  /** Rebuilds every memory from stored readings, one list for each member. It raises nothing. */
  warm(history: Readings[]): void {
    const parts = this.members.map((member, i) => ({ member, readings: history[i] }));
    relearn(this.rule.when, parts, this.diagnosis);
    if (this.isWidened) this.selected.forEach(siftWitnesses);
    this.state.isCold = this.isWidened = false;
  }

  /** Judges one arrival as a whole, and returns what it changed. */
  receive(parts: Part[], nowMs: number): Change[] {
    eachTimestamp(parts, (t, members, values) => step(t, members, values, this.changes));
    this.diagnosis?.receive(parts, nowMs);
    if (this.rule.when.forecast) lookAheadOver(parts, this.changes);
    for (const { member, readings } of parts) this.noteArrival(member, readings.t, nowMs);
    return this.changes.take(nowMs);
  }

  /** As if each reading had arrived at its own time, with the clock running in between. */
  replay(parts: Part[], onChange: (change: Change) => void): void {
    const times = new Float64Array(1);
    eachTimestamp(parts, (t, members, values) => {
      times[0] = t;
      this.runClock(t, onChange);
      step(t, members, values, this.changes);
      this.diagnosis?.receiveRow(t, members, values);
      if (this.rule.when.forecast)
        members.forEach((member, i) => lookAhead(member, t, values[i], t, this.changes));
      for (const member of members) this.noteArrival(member, times, t);
      this.changes.take(t).forEach(onChange);
    });
  }

  /** Fires each timer that falls before `untilMs`, at its own time. */
  runClock(untilMs: number, onChange: (change: Change) => void): void {
    for (let at = this.deadline(); at < untilMs; at = this.deadline())
      this.tick(at).forEach(onChange);
  }

  /** When `tick` next has something to do. The last of our `outages` ended at `upSinceMs`. */
  deadline(upSinceMs = -Infinity, outages: TimeRange[] = []): number {
    let earliest = this.diagnosis?.deadline(upSinceMs) ?? Infinity;
    for (const member of this.selected)
      earliest = Math.min(earliest, silenceDeadline(member, upSinceMs, outages));
    this.eachPending((member, breach) => {
      earliest = Math.min(
        earliest,
        holdDeadline(member, member.settingsAt!(breach.lastAt), breach, upSinceMs),
      );
    });
    return earliest;
  }

  /** Call this only once every reading that arrived before `nowMs` has been received. */
  tick(nowMs: number, upSinceMs = -Infinity, outages: TimeRange[] = []): Change[] {
    const { changes } = this;
    this.diagnosis?.tick(nowMs, upSinceMs);
    this.eachPending((member, breach) => {
      const { sign, lastAt } = breach;
      const side = { member, settings: member.settingsAt!(lastAt), sign, changes };
      if (seekBacking(side, breach, lastAt)) return;
      if (holdDeadline(member, side.settings, breach, upSinceMs) <= nowMs)
        expire(side, breach, nowMs);
    });
    for (const member of this.selected) {
      if (silenceDeadline(member, upSinceMs, outages) <= nowMs)
        this.state.silences.push(openSilence(member, this.selected, nowMs, changes));
    }
    return changes.take(nowMs);
  }

  /** For each series that other sensors could confirm, the stretch in which it may be breaching. */
  breachSpans(parts: Part[]): Map<Member, { from: number; to: number }> {
    const spans = new Map<Member, { from: number; to: number }>();
    if (this.rule.for !== undefined || !hasBreaches(this.rule.when)) return spans;
    this.eachPending((member, { episode, lastAt }) =>
      spans.set(member, { from: episode.startedAt, to: lastAt }),
    );
    for (const {
      member,
      readings: { t, v },
    } of parts) {
      const mayBreach = (value: number, i: number) => {
        const settings = member.settingsAt!(t[i]);
        return settings.signs.some(
          (sign) => sign * value > (fixedLimit(settings, sign) ?? -Infinity),
        );
      };
      if (!spans.has(member) && !(member.settingsAt && v.some(mayBreach))) continue;
      spans.set(member, { from: spans.get(member)?.from ?? t[0], to: t[t.length - 1] });
    }
    return spans;
  }

  /** Starts counting silence for the series that are not being counted, from the times given. */
  expect(sinceOf: (series: Series) => number | undefined): void {
    const silent = new Set(this.state.silences.flatMap(({ seriesIds }) => seriesIds));
    for (const member of this.selected) {
      const sinceMs = sinceOf(member.series);
      if (sinceMs !== undefined && !silent.has(member.series.id)) expectReadings(member, sinceMs);
    }
  }

  /** Stops expecting the series that were retired after they last reported, and ends their silence. */
  retire(retiredAt: (series: Series) => number | null, nowMs: number): Change[] {
    const retired = this.selected.filter(
      ({ series, state }) => (retiredAt(series) ?? -Infinity) > state.arrivals.at,
    );
    for (const member of retired)
      endSilence(
        this.state.silences,
        member,
        this.byId,
        nowMs,
        this.changes,
        'the source was retired',
      );
    for (const { state } of retired) state.quietSince = undefined;
    return this.changes.take(nowMs);
  }

  /** Every episode that is pending or firing. */
  openEpisodes(): { series: Series; episode: Episode }[] {
    const own = this.selected.flatMap((member) =>
      [...breachesOf(member), ...Object.values(member.state.faults), member.state.warning].flatMap(
        (held) => (held?.episode ? [{ series: member.series, episode: held.episode }] : []),
      ),
    );
    const silences = this.state.silences.map(({ episode, seriesIds }) => ({
      series: this.byId.get(seriesIds[0])!.series,
      episode,
    }));
    return [...own, ...silences, ...(this.diagnosis?.episodes() ?? [])].filter(({ episode }) =>
      isOpen(episode),
    );
  }

  /** Holds a stored alert open again, after its state was dropped. Oldest first. */
  resume(seriesId: number, episode: Episode, nowMs: number): void {
    const member = this.byId.get(seriesId);
    if (!member?.settingsAt) return;
    if (this.diagnosis) this.diagnosis.resume(member, episode);
    else resumeEpisode(member, episode, this.state.silences);
    // A hold counts on from an arrival.
    if (episode.state === 'pending')
      Object.assign(member.state.arrivals, { at: nowMs, newest: episode.startedAt });
  }

  private eachPending(visit: (member: Member, breach: Breach) => void): void {
    for (const member of this.selected) {
      for (const sign of SIGNS) {
        const breach = member.state.breaches[slotOf(sign)];
        if (breach?.episode.state === 'pending') visit(member, breach);
      }
    }
  }

  private noteArrival(member: Member, t: Float64Array, nowMs: number): void {
    const { arrivals } = member.state;
    const gap = noteArrival(
      arrivals,
      { t, start: 0, end: t.length, nowMs },
      profileOf(member).cadence,
    );
    if (gap > 0) keepLast(arrivals.gaps, gap, UPLOADS);
    if (!this.rule.when.silent) return;
    endSilence(this.state.silences, member, this.byId, nowMs, this.changes);
    member.state.quietSince = nowMs;
  }
}
