// One rule on one source. Live alerts and backtests drive the same object: it takes time as an
// argument, sees only the past, and treats equal timestamps as one step.
import {
  type Episode,
  type Readings,
  type RuleRequest,
  type Series,
  type SeriesRange,
  formatDuration,
} from '#domain';
import { newReadings, noteArrival } from './arrivals.js';
import { judge, seekBacking, send } from './breach.js';
import { type Change, Changes, isOpen } from './changes.js';
import { learnCollapse } from './evidence/collapses.js';
import { checkHealth, nonMeasurement } from './evidence/health.js';
import { learnSiblings } from './evidence/siblings.js';
import { trackFaults } from './faults.js';
import { holdDeadline } from './holds.js';
import { type Breach, type Member, type MemberState, newMemory, profileOf } from './member.js';
import { back, learn } from './profile.js';
import type { Knowledge } from './rule/knowledge.js';
import { chooseMembers } from './rule/members.js';
import type { Sign } from './rule/settings.js';
import { detect, fixedLimit, thresholdOf } from './rule/threshold.js';
import { type Silence, expectReadings, openSilence, silenceDeadline } from './silence.js';
import { type Part, eachTimestamp } from './timestamps.js';

const SIGNS: Sign[] = [1, -1];
/** Enough for the longest memory, which is the anomaly detector's. */
export const WARM_UP_READINGS = 4200;

/** Plain data, with NaN and typed arrays. */
export interface WatchState {
  /** Of the rule that the memories were built under. */
  digest: number;
  members: Map<number, MemberState>;
  silences: Silence[];
  /** The members' memories must be rebuilt from storage before the next reading is judged. */
  isCold: boolean;
}

export class Watch {
  readonly members: Member[];
  readonly state: WatchState;
  private readonly rule: RuleRequest;
  private readonly byId: Map<number, Member>;
  private readonly selected: Member[];
  private readonly changes = new Changes();

  /** `source` is all the series of one source. `saved` may be from before it or the rule changed. */
  constructor(knowledge: Knowledge, source: Series[], saved?: WatchState) {
    const rule = (this.rule = knowledge.rule);
    this.members = chooseMembers(knowledge, source, saved?.members);
    this.byId = new Map(this.members.map((member) => [member.series.id, member]));
    this.selected = this.members.filter(({ settingsAt }) => settingsAt);
    for (const { state, settingsAt } of this.members) {
      if (!settingsAt || rule.when.silent) Object.assign(state, { breaches: {}, faults: {} });
      if (!settingsAt || !rule.when.silent) state.quietSince = undefined;
    }
    this.state = {
      digest: knowledge.digest,
      members: new Map(this.members.map(({ series, state }) => [series.id, state])),
      silences: rule.when.silent
        ? (saved?.silences ?? []).filter(({ seriesIds }) => this.byId.get(seriesIds[0])?.settingsAt)
        : [],
      isCold:
        !saved ||
        saved.isCold ||
        saved.digest !== knowledge.digest ||
        this.members.some(({ series }) => !saved.members.has(series.id)),
    };
  }

  /** The new readings among those that arrived, by series id, at `nowMs`. */
  admit(arrived: Iterable<[number, Readings]>, nowMs: number): Part[] {
    const parts: Part[] = [];
    for (const [id, all] of arrived) {
      const member = this.byId.get(id);
      const readings = member && newReadings(member.state.arrivals, all, nowMs);
      if (!member || !readings?.t.length) continue;
      parts.push({ member, readings });
      // They were taken for history, or follow a clock that was put back.
      if (readings.t[0] <= back(profileOf(member).times)) this.state.isCold = true;
    }
    return parts;
  }

  /** For each member, the history to give to `warm` before these parts are judged. */
  historyBefore(parts: Part[], fallbackMs: number, readings = WARM_UP_READINGS): SeriesRange[] {
    const firsts = new Map(parts.map(({ member, readings: { t } }) => [member, t[0]]));
    const earliest =
      parts.length > 0 ? [...firsts.values()].reduce((a, b) => Math.min(a, b)) : fallbackMs;
    return this.members.map((member) => {
      const { at, newest } = member.state.arrivals;
      const to = firsts.get(member) ?? (at === undefined ? earliest : newest + 1);
      return { series: member.series, from: to, to, history: readings };
    });
  }

  /** Rebuilds every memory from stored readings, one list for each member. It raises nothing. */
  warm(history: Readings[]): void {
    for (const { state } of this.members) state.memory = newMemory();
    const parts = this.members.map((member, i) => ({ member, readings: history[i] }));
    eachTimestamp(parts, (t, members, values) => this.step(t, members, values, false));
    this.state.isCold = false;
  }

  /** Judges one arrival as a whole, and returns what it changed. */
  receive(parts: Part[], nowMs: number): Change[] {
    eachTimestamp(parts, (t, members, values) => this.step(t, members, values, true));
    for (const {
      member,
      readings: { t },
    } of parts)
      this.noteArrival(member, t[0], t[t.length - 1], nowMs);
    return this.changes.take(nowMs);
  }

  /** As if each reading had arrived at its own time, with the clock running in between. */
  replay(parts: Part[], onChange: (change: Change) => void): void {
    eachTimestamp(parts, (t, members, values) => {
      this.runClock(t, onChange);
      this.step(t, members, values, true);
      for (const member of members) this.noteArrival(member, t, t, t);
      this.changes.take(t).forEach(onChange);
    });
  }

  /** Fires each timer that falls before `untilMs`, at its own time. */
  runClock(untilMs: number, onChange: (change: Change) => void): void {
    for (let at = this.deadline(); at < untilMs; at = this.deadline())
      this.tick(at).forEach(onChange);
  }

  /** When `tick` next has something to do. We have been taking writes since `upSinceMs`. */
  deadline(upSinceMs = -Infinity): number {
    let earliest = Infinity;
    for (const member of this.selected)
      earliest = Math.min(earliest, silenceDeadline(member, upSinceMs));
    this.eachPending((member, _, breach) => {
      earliest = Math.min(
        earliest,
        holdDeadline(member, member.settingsAt!(breach.lastAt), breach, upSinceMs),
      );
    });
    return earliest;
  }

  /** Call this only once every reading that arrived before `nowMs` has been received. */
  tick(nowMs: number, upSinceMs = -Infinity): Change[] {
    const { changes } = this;
    this.eachPending((member, sign, breach) => {
      const side = { member, settings: member.settingsAt!(breach.lastAt), sign, changes };
      if (
        seekBacking(side, breach, breach.lastAt) ||
        holdDeadline(member, side.settings, breach, upSinceMs) > nowMs
      )
        return;
      const waited = formatDuration(
        nowMs - (member.state.arrivals.at ?? nowMs) + breach.lastAt - breach.chain.startedAt,
      );
      send(
        side,
        breach,
        `no reading ended it within ${waited}, though nothing confirmed it`,
        false,
      );
    });
    for (const member of this.selected) {
      if (silenceDeadline(member, upSinceMs) <= nowMs)
        this.state.silences.push(openSilence(member, this.selected, nowMs, changes));
    }
    return changes.take(nowMs);
  }

  /** For each series that a station upstream could confirm, the stretch in which it may be breaching. */
  breachSpans(parts: Part[]): Map<Member, { from: number; to: number }> {
    const spans = new Map<Member, { from: number; to: number }>();
    if (this.rule.for !== undefined || this.rule.when.silent) return spans;
    this.eachPending((member, _, { episode, lastAt }) =>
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

  /** Starts counting silence for these series, though they have sent nothing since the rule was made. */
  expect(isLive: (series: Series) => boolean, nowMs: number): void {
    const silent = new Set(this.state.silences.flatMap(({ seriesIds }) => seriesIds));
    for (const member of this.selected) {
      if (isLive(member.series) && !silent.has(member.series.id)) expectReadings(member, nowMs);
    }
  }

  /** Stops expecting the series that were retired after they last reported, and ends their silence. */
  retire(retiredAt: (series: Series) => number | null, nowMs: number): Change[] {
    const retired = this.selected.filter(
      ({ series, state }) => (retiredAt(series) ?? -Infinity) > (state.arrivals.at ?? -Infinity),
    );
    for (const member of retired) this.endSilence(member, nowMs, 'the source was retired');
    for (const { state } of retired) state.quietSince = undefined;
    return this.changes.take(nowMs);
  }

  /** Every episode that is pending or firing. */
  openEpisodes(): { series: Series; episode: Episode }[] {
    const own = this.selected.flatMap(({ series, state }) =>
      [...Object.values(state.breaches), ...Object.values(state.faults)].map(({ episode }) => ({
        series,
        episode,
      })),
    );
    const silences = this.state.silences.map(({ episode, seriesIds }) => ({
      series: this.byId.get(seriesIds[0])!.series,
      episode,
    }));
    return [...own, ...silences].filter(({ episode }) => isOpen(episode));
  }

  private eachPending(visit: (member: Member, sign: Sign, breach: Breach) => void): void {
    for (const member of this.selected) {
      for (const sign of SIGNS) {
        const breach = member.state.breaches[sign];
        if (breach?.episode.state === 'pending') visit(member, sign, breach);
      }
    }
  }

  private noteArrival(member: Member, first: number, last: number, nowMs: number): void {
    noteArrival(member.state.arrivals, first, last, nowMs, profileOf(member).cadence);
    if (!this.rule.when.silent) return;
    this.endSilence(member, nowMs);
    member.state.quietSince = nowMs;
  }

  /** Any series of the silence that stays quiet is counted afresh, and so gets an alert of its own. */
  private endSilence(member: Member, nowMs: number, reason?: string): void {
    const at = this.state.silences.findIndex(({ seriesIds }) =>
      seriesIds.includes(member.series.id),
    );
    if (at < 0) return;
    const [{ episode, seriesIds }] = this.state.silences.splice(at, 1);
    const members = seriesIds.flatMap((id) => this.byId.get(id) ?? []);
    for (const { state } of members) state.quietSince = nowMs;
    const reasons = reason ? [...episode.reasons, reason] : episode.reasons;
    this.changes.update(members[0].series, episode, { state: 'resolved', endedAt: nowMs, reasons });
  }

  /** Every series learns its reading before any is judged, so their order does not matter. */
  private step(t: number, members: Member[], values: number[], isLive: boolean): void {
    const { changes } = this;
    const measured = members.filter((member, i) => {
      const settings = member.settingsAt?.(t);
      const isPlain = settings && (settings.forMs !== undefined || settings.when.silent);
      const findings = isPlain ? undefined : nonMeasurement(member, values[i]);
      if (!findings) learn(profileOf(member), t, values[i]);
      else if (isLive && settings) trackFaults(member, settings, findings, t, values[i], changes);
      return !findings;
    });
    for (const member of measured)
      if (member.settingsAt && !this.rule.when.silent) this.assess(member, t, isLive);
    if (!isLive) return;

    // Siblings can arrive in separate requests: late evidence can still confirm, but never retract.
    for (const sibling of measured) {
      for (const member of sibling.dependents) {
        for (const sign of SIGNS) {
          const breach = member.state.breaches[sign];
          if (
            !breach ||
            breach.episode.verdict === 'event' ||
            t > (breach.episode.endedAt ?? Infinity)
          )
            continue;
          const settings = member.settingsAt!(t);
          if (settings.forMs === undefined && !measured.includes(member))
            seekBacking({ member, settings, sign, changes }, breach, t);
        }
      }
    }
  }

  private assess(member: Member, t: number, isLive: boolean): void {
    const { changes } = this;
    const settings = member.settingsAt!(t);
    const hasVerdicts = settings.forMs === undefined;
    const findings = hasVerdicts ? checkHealth(member) : {};
    if (isLive) trackFaults(member, settings, findings, t, back(profileOf(member).values), changes);
    const anomaly = settings.when.anomaly ? detect(member) : undefined;
    for (const sign of SIGNS) {
      const isWatched = settings.signs.includes(sign);
      const threshold = isWatched ? thresholdOf(member, settings, sign, anomaly) : undefined;
      if (hasVerdicts && threshold && !anomaly) learnCollapse(member, sign, threshold);
      // A breach from before the season or the rule changed must still be able to end.
      if (isLive && (threshold || member.state.breaches[sign]))
        judge({ member, settings, sign, changes }, threshold, anomaly);
      if (hasVerdicts && isWatched) learnSiblings(member, sign, anomaly ? undefined : threshold);
    }
  }
}
