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
import { CHANGE_SPAN, CLEAR_MOVE, MEMORY, back, moveIn, valueAt } from '../profile.js';
import type { Sign } from '../rule/settings.js';
import { amount, round } from '../words.js';

/** A sibling that nobody named must move this far, in usual changes. */
const UNNAMED_MOVE = 2 * CLEAR_MOVE;
/** It must also have moved with the series this many times more often than by chance, */
const LIFT = 4;
/** or else hardly ever move. */
const RARE_SHARE = 0.01;
/** A sibling that has never changed needs this many readings, or its first flicker would count. */
const FLAT_SIBLING_READINGS = 100;
const FADE = 1 - 1 / MEMORY;
const SIGNS: Sign[] = [1, -1];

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
  side.readings = side.readings * FADE + 1;
  side.rises = side.rises * FADE + Number(rose);
  member.candidates.forEach((candidate, c) => {
    SIGNS.forEach((direction, d) => {
      const { id } = candidate.series;
      const link = (side.siblings[2 * c + d] ??= { id, direction, moves: 0, together: 0 });
      const moved = moveIn(profileOf(candidate), t, t, direction, UNNAMED_MOVE) !== undefined;
      link.moves = link.moves * FADE + Number(moved);
      link.together = link.together * FADE + Number(moved && rose);
    });
  });
}

/** Take these as a breach begins, so that it cannot vouch for its own witness. */
export function witnessesOf(member: Member, sign: Sign): Witness[] {
  const named = member.named.flatMap(({ member: sibling, moves }) =>
    SIGNS.filter(
      (direction) => moves === 'either' || (direction === sign) === (moves === 'with'),
    ).map((direction) => ({
      id: sibling.series.id,
      direction,
      times: CLEAR_MOVE,
    })),
  );
  const { siblings, readings, rises } = sideOf(member, sign);
  const learned = siblings.filter(({ id, moves, together }) => {
    const sibling = siblingOf(member, id);
    if (
      !sibling ||
      (profileOf(sibling).usual === 0 && profileOf(sibling).count < FLAT_SIBLING_READINGS)
    )
      return false;
    return (
      moves <= RARE_SHARE * readings ||
      (together >= 0.5 && together * readings >= LIFT * moves * rises)
    );
  });
  return [
    ...named,
    ...learned.map(({ id, direction }) => ({ id, direction, times: UNNAMED_MOVE })),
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
  for (const { id, direction, times } of witnesses) {
    const sibling = siblingOf(member, id);
    const move = sibling && moveIn(profileOf(sibling), from, to, direction, times * factor);
    if (!move) continue;
    const usual = Number.isFinite(move.times)
      ? `against a usual ${round(move.change / move.times)}`
      : 'having been flat';
    const size = amount(Math.abs(move.change), sibling.sensor);
    return `${nameOf(sibling, member)} moved too: it ${direction > 0 ? 'rose' : 'fell'} ${size} in ${CHANGE_SPAN} readings, ${usual}`;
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
    `its twin ${nameOf(twin, member)} reads ${amount(valueAt(profileOf(twin), t), member.sensor)} too`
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
