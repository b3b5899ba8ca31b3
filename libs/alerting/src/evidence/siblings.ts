// Confirmation by another sensor of the same source: one that is named, or one learned from history.
import { formatSeries } from '#domain';
import {
  type Breach,
  type Member,
  type Witness,
  breachesOf,
  profileOf,
  sideOf,
} from '../member.js';
import { CHANGE_SPAN, CLEAR_MOVE, back, moveIn, valueAt } from '../profile.js';
import { SIGNS, type Sign } from '../rule/settings.js';
import { amount, reading, round } from '../words.js';
import { UNNAMED_MOVE, isTelling } from './kinship.js';

export const nameOf = ({ series }: Member, beside: Member) =>
  series.metric === beside.series.metric ? formatSeries(series) : series.metric;

function namedWitnesses({ named }: Member, sign: Sign): Witness[] {
  return named.flatMap(({ member: { series }, moves }) =>
    SIGNS.filter(
      (direction) => moves === 'either' || (direction === sign) === (moves === 'with'),
    ).map((direction) => ({ id: series.id, direction, isNamed: true })),
  );
}

/** Take these as a breach begins, so that it cannot vouch for its own witness. */
export function witnessesOf(member: Member, sign: Sign): Witness[] {
  const learned = sideOf(member, sign).siblings.filter(isTelling);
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

/** After a warm-up, the past shows which of the newcomers are not worth hearing. */
export function siftWitnesses(member: Member): void {
  for (const breach of breachesOf(member)) {
    const idle = sideOf(member, breach.sign).siblings.filter((kin) => !isTelling(kin));
    breach.witnesses = breach.witnesses.filter(
      ({ id, direction, isNamed }) =>
        isNamed || !idle.some((kin) => kin.id === id && kin.direction === direction),
    );
  }
}

/** Whether a sibling has yet to report the time of a glitch, and so could still confirm it. */
export function awaitsSibling(member: Member): boolean {
  return breachesOf(member).some(
    ({ episode: { verdict, endedAt }, witnesses }) =>
      verdict === 'glitch' &&
      [...witnesses.flatMap(({ id }) => siblingOf(member, id) ?? []), ...member.twins].some(
        ({ state }) => state.arrivals.newest < endedAt!,
      ),
  );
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
    if (!move) continue;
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
