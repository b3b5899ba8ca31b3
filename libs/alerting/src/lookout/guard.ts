// What it takes for one series to matter to one rule.
import { type Series, selects } from '#domain';
import type { Knowledge } from '../rule/knowledge.js';
import { type Sign, hasBreaches, possibleSettings } from '../rule/settings.js';
import { fixedLimit } from '../rule/threshold.js';
import { FROZEN, UNSOUND } from './signs.js';

export interface Guard {
  /** Readings from `low` to `high` breach nothing. */
  low: number;
  high: number;
  sentinels: number[];
  /** The signs that the rule's sensor checks could make something of. */
  checks: number;
  /** For a silence rule, its allowance in each season. Undefined means by cadence. */
  silentMs: (number | undefined)[];
}

/** Every reading must be judged. */
export const RESTLESS: Guard = {
  low: Infinity,
  high: -Infinity,
  sentinels: [],
  checks: 0,
  silentMs: [],
};

export const isRestless = ({ low, high }: Guard) => low > high;

/** A reading at the very end of a sensor's range is out of it. */
const justUnder = (bound: number) => bound - Math.abs(bound) * Number.EPSILON - Number.MIN_VALUE;

function newGuard(knowledge: Knowledge, series: Series): Guard {
  const { when } = knowledge.rule;
  const all = possibleSettings(knowledge.rule, series);
  if (when.silent)
    return {
      ...RESTLESS,
      low: -Infinity,
      high: Infinity,
      silentMs: all.map(({ silentMs }) => silentMs),
    };
  const isChecked = all.some(({ forMs }) => forMs === undefined);
  const {
    range,
    possible,
    twin,
    restsAt,
    sentinels = [],
  } = isChecked ? knowledge.sensorOf(series, true) : {};
  if (!hasBreaches(when) || twin) return RESTLESS;
  const bound = (sign: Sign, end: 'min' | 'max') =>
    Math.min(
      ...all.map((one) =>
        one.signs.includes(sign) ? (fixedLimit(one, sign) ?? -Infinity) : Infinity,
      ),
      possible?.[end] === undefined ? Infinity : sign * possible[end],
      range?.[end] === undefined ? Infinity : justUnder(sign * range[end]),
    );
  const [low, high] = [-bound(-1, 'min'), bound(1, 'max')];
  if (high === -Infinity || low === Infinity) return RESTLESS;
  const checks = !isChecked ? 0 : restsAt === 'any' ? UNSOUND : UNSOUND | FROZEN;
  return { low, high, sentinels, checks, silentMs: [] };
}

const known = new WeakMap<Knowledge, Map<string, Guard>>();

/** For a series that the rule selects. Those of one metric under the same overrides share one. */
export function guardOf(knowledge: Knowledge, series: Series): Guard {
  if (!known.has(knowledge)) known.set(knowledge, new Map());
  const guards = known.get(knowledge)!;
  const matches = knowledge.rule.overrides?.map((override) => Number(selects(override, series)));
  const key = matches ? matches.join('') + series.metric : series.metric;
  if (!guards.has(key)) guards.set(key, newGuard(knowledge, series));
  return guards.get(key)!;
}

/** Whether values that showed these signs must be judged under this guard. */
export function concerns(
  { low, high, sentinels, checks }: Guard,
  signs: number,
  values: Float64Array,
): boolean {
  return (
    (signs & checks) !== 0 ||
    values.some((value) => value < low || value > high || sentinels.includes(value))
  );
}
