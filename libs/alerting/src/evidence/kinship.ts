// Learns which of the siblings that nobody named are worth listening to.
import { type Kinship, type Member, type Threshold, profileOf, sideOf } from '../member.js';
import { CLEAR_MOVE, LAG_READINGS, MEMORY, back, moveIn } from '../profile.js';
import { SIGNS, type Sign, slotOf } from '../rule/settings.js';

/** Such a sibling must move this far, in usual changes. */
export const UNNAMED_MOVE = 2 * CLEAR_MOVE;
/** It must also have moved with the series this many times more often than by chance, */
const LIFT = 4;
/** or else hardly ever move, */
const RARE_SHARE = 0.01;
/** not counting the readings by which it may lead this very breach. */
const LEAD_READINGS = 3;
const FADE = 1 - 1 / MEMORY;

export function isTelling({ readings, rises, moves, together }: Kinship): boolean {
  return (
    moves <= Math.max(RARE_SHARE * readings, LEAD_READINGS) ||
    (together >= 0.5 && together * readings >= LIFT * moves * rises)
  );
}

function count(kin: Kinship, sibling: Member, t: number, rose: boolean): void {
  const moved = moveIn(profileOf(sibling), t, t, kin.direction, UNNAMED_MOVE) !== undefined;
  kin.readings = kin.readings * FADE + 1;
  kin.rises = kin.rises * FADE + Number(rose);
  kin.moves = kin.moves * FADE + Number(moved);
  kin.together = kin.together * FADE + Number(moved && rose);
}

/** Counts how each candidate's moves line up with the series' latest reading. */
export function learnSiblings(member: Member, sign: Sign, threshold: Threshold | undefined): void {
  if (member.candidates.length === 0) return;
  const { siblings } = sideOf(member, sign);
  const own = profileOf(member);
  const t = back(own.times);
  const isHigh =
    !threshold ||
    sign * back(own.values) - threshold.floor > (threshold.limit - threshold.floor) / 4;
  const rose = isHigh && moveIn(own, t, t, sign, CLEAR_MOVE) !== undefined;
  let at = 0;
  for (const candidate of member.candidates) {
    const { times, cadence } = profileOf(candidate);
    const { id } = candidate.series;
    for (const direction of SIGNS) {
      const kin = (siblings[at++] ??= {
        id,
        direction,
        readings: 0,
        rises: 0,
        moves: 0,
        together: 0,
      });
      // Its upload may be still to come, which is not the same as keeping still.
      if (back(times) >= t - LAG_READINGS * cadence) count(kin, candidate, t, rose);
    }
  }
}

/** Counts a sibling's reading that came in a batch after the series' own. */
export function learnLateSibling(member: Member, sibling: Member, t: number): void {
  const own = profileOf(member);
  if (!(t < back(own.times))) return;
  for (const sign of SIGNS) {
    for (const kin of member.state.memory.sides[slotOf(sign)]?.siblings ?? []) {
      if (kin.id === sibling.series.id)
        count(kin, sibling, t, moveIn(own, t, t, sign, CLEAR_MOVE) !== undefined);
    }
  }
}
