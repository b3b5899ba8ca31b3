// Confirmation by another sensor of the same source: one that is named, or one learned from history.
import { formatSeries } from '#domain';
import {
  type Breach,
  type Member,
  type Threshold,
  type Witness,
  profileOf,
  sideOf,
} from '../member.js';
import {
  CHANGE_SPAN,
  CLEAR_MOVE,
  LAG_READINGS,
  MEMORY,
  back,
  moveIn,
  valueAt,
} from '../profile.js';
import { SIGNS, type Sign } from '../rule/settings.js';
import { amount, reading, round } from '../words.js';

/** A sibling that nobody named must move this far, in usual changes. */
const UNNAMED_MOVE = 2 * CLEAR_MOVE;
/** It must also have moved with the series this many times more often than by chance, */
const LIFT = 4;
/** or else hardly ever move. */
const RARE_SHARE = 0.01;
/** A sibling may lead the breach by this many readings, and still count as one that hardly moves. */
const LEAD_READINGS = 3;
const FADE = 1 - 1 / MEMORY;

export const nameOf = ({ series }: Member, beside: Member) =>
  series.metric === beside.series.metric ? formatSeries(series) : series.metric;

/** Counts how each candidate's moves line up with the series' own rises. */
export function learnSiblings(member: Member, sign: Sign, threshold: Threshold | undefined): void {
  if (member.candidates.length === 0) return;
  const side = sideOf(member, sign);
  const own = profileOf(member);
  const t = back(own.times);
  const isHigh =
    !threshold ||
    sign * back(own.values) - threshold.floor > (threshold.limit - threshold.floor) / 4;
  const rose = isHigh && moveIn(own, t, t, sign, CLEAR_MOVE) !== undefined;
  member.candidates.forEach((candidate, c) => {
    const profile = profileOf(candidate);
    // Its upload may be still to come, which is not the same as keeping still.
    const hasReported = back(profile.times) >= t - LAG_READINGS * profile.cadence;
    SIGNS.forEach((direction, d) => {
      const { id } = candidate.series;
      const kin = (side.siblings[2 * c + d] ??= {
        id,
        direction,
        readings: 0,
        rises: 0,
        moves: 0,
        together: 0,
      });
      if (!hasReported) return;
      const moved = moveIn(profile, t, t, direction, UNNAMED_MOVE) !== undefined;
      kin.readings = kin.readings * FADE + 1;
      kin.rises = kin.rises * FADE + Number(rose);
      kin.moves = kin.moves * FADE + Number(moved);
      kin.together = kin.together * FADE + Number(moved && rose);
    });
  });
}

function namedWitnesses({ named }: Member, sign: Sign): Witness[] {
  return named.flatMap(({ member: { series }, moves }) =>
    SIGNS.filter(
      (direction) => moves === 'either' || (direction === sign) === (moves === 'with'),
    ).map((direction) => ({ id: series.id, direction, isNamed: true })),
  );
}

/** Take these as a breach begins, so that it cannot vouch for its own witness. */
export function witnessesOf(member: Member, sign: Sign): Witness[] {
  const learned = sideOf(member, sign).siblings.filter(
    ({ readings, rises, moves, together }) =>
      moves <= Math.max(RARE_SHARE * readings, LEAD_READINGS) ||
      (together >= 0.5 && together * readings >= LIFT * moves * rises),
  );
  return [
    ...namedWitnesses(member, sign),
    ...learned.map(({ id, direction }) => ({ id, direction, isNamed: false })),
  ];
}

/** Lets a breach hear the siblings that a changed rule names, and those that have only now appeared. */
export function updateWitnesses(
  member: Member,
  breach: Breach,
  isNew: (id: number) => boolean,
): void {
  const newcomers = member.candidates.map(({ series }) => series.id).filter(isNew);
  const isCandidate = (id: number) => member.candidates.some(({ series }) => series.id === id);
  breach.witnesses = [
    ...namedWitnesses(member, breach.sign),
    ...breach.witnesses.filter(({ id, isNamed }) => !isNamed && isCandidate(id)),
    ...newcomers.flatMap((id) => SIGNS.map((direction) => ({ id, direction, isNamed: false }))),
  ];
}

function siblingOf({ named, candidates }: Member, id: number): Member | undefined {
  return (
    named.find(({ member }) => member.series.id === id)?.member ??
    candidates.find(({ series }) => series.id === id)
  );
}

/** Says which witness moved between `from` and `to`, by `factor` times what it usually takes. */
export function siblingMoved(
  member: Member,
  witnesses: Witness[],
  from: number,
  to: number,
  factor: number,
): string | undefined {
  for (const { id, direction, isNamed } of witnesses) {
    const times = isNamed ? CLEAR_MOVE : UNNAMED_MOVE;
    const sibling = siblingOf(member, id);
    const move = sibling && moveIn(profileOf(sibling), from, to, direction, times * factor);
    if (!move || (move.mayBeFlicker && !isNamed)) continue;
    const usual = Number.isFinite(move.times)
      ? `where ${round(move.change / move.times)} is usual`
      : 'having been flat';
    const size = amount(Math.abs(move.change), sibling.sensor);
    return `${nameOf(sibling, member)} moved too: it ${direction > 0 ? 'rose' : 'fell'} ${size} within ${CHANGE_SPAN} readings, ${usual}`;
  }
  return undefined;
}

export function twinAgrees(
  member: Member,
  sign: Sign,
  { limit }: Breach,
  t: number,
): string | undefined {
  const twin = member.twins.find((other) => sign * valueAt(profileOf(other), t) > limit);
  return (
    twin &&
    `its twin ${nameOf(twin, member)} reads ${reading(valueAt(profileOf(twin), t), member.sensor)} too`
  );
}

/** What the witnesses did instead of confirming. */
export function describeWitnesses(member: Member, { witnesses, episode }: Breach): string[] {
  const siblings = [...new Set(witnesses.flatMap(({ id }) => siblingOf(member, id) ?? []))];
  const isSilent = (sibling: Member) =>
    !(back(profileOf(sibling).times) >= episode.startedAt - profileOf(sibling).cadence / 2);
  const say = (some: Member[], what: string) =>
    some.length > 0 ? [`${some.map((sibling) => nameOf(sibling, member)).join(', ')} ${what}`] : [];
  return [
    ...say(
      siblings.filter((sibling) => !isSilent(sibling)),
      'did not move enough to confirm it',
    ),
    ...say(siblings.filter(isSilent), 'had not reported'),
  ];
}
