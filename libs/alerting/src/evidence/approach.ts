import { type Breach, type Member, profileOf } from '../member.js';
import { back } from '../profile.js';
import type { Sign } from '../rule/settings.js';
import { amount, reading } from '../words.js';

/** A breach's own steps count, and this many leading into it. */
const STEPS = 3;
/** No step may be more than this share of the height above the floor. */
const LARGEST_SHARE = 0.4;
/** A last step this many times those before it, and the usual change, may be a spike on a plateau. */
const LONE_STEP = 8;

/** Says so if the breach built up in small steps, which a glitch does not. Call it at each reading. */
export function gradualApproach(member: Member, sign: Sign, breach: Breach): string | undefined {
  const { floor } = breach;
  const { values, usual } = profileOf(member);
  const steps = Array.from({ length: Math.min(STEPS, values.length - 1) }, (_, i) =>
    Math.abs(back(values, i) - back(values, i + 1)),
  );
  breach.largestStep = Math.max(breach.largestStep, ...steps);
  const height = sign * back(values) - floor;
  if (steps.length < STEPS || !(breach.largestStep < LARGEST_SHARE * height)) return undefined;
  if (steps[0] > LONE_STEP * Math.max(usual, ...steps.slice(1))) return undefined;
  const { sensor } = member;
  return `came on gradually: from ${reading(sign * floor, sensor)} to ${reading(back(values), sensor)}, with no step over ${amount(breach.largestStep, sensor)}`;
}
