// A rule's settings for one series on one day, with its overrides applied.
import {
  type Condition,
  DAY,
  type RuleRequest,
  type RuleSettings,
  type Series,
  durationMs,
  selects,
} from '#domain';

/** 1 for a breach upwards and -1 for one downwards. Multiplied by it, every breach is upwards. */
export type Sign = 1 | -1;
export const SIGNS: Sign[] = [1, -1];

/** Keyed by `slotOf`, as a negative key is looked up as text, slowly. */
export type BySign<Item> = Partial<Record<0 | 1, Item>>;
export const slotOf = (sign: Sign) => (sign > 0 ? 0 : 1);

export interface Settings extends Pick<RuleSettings, 'when' | 'severity' | 'clear'> {
  signs: Sign[];
  /** The window of `rises` or `falls`, or the horizon of `forecast`. */
  withinMs?: number;
  silentMs?: number;
  clearForMs?: number;
  maxHoldMs?: number;
  forMs?: number;
}

/** Whether it comes down to a threshold, whose breaches get verdicts. */
export const hasBreaches = ({ silent, fault, forecast }: Condition) =>
  !silent && !fault && !forecast;

export const conditionsOf = ({ when, overrides = [] }: RuleRequest): Condition[] => [
  when,
  ...overrides.flatMap((override) => override.when ?? []),
];

/** Whether the rule needs to know no more of a series than its latest readings and their pace. */
export const isPlain = (rule: RuleRequest) =>
  !hasBreaches(rule.when) ||
  (rule.for !== undefined && !conditionsOf(rule).some(({ anomaly }) => anomaly));

function signsOf({ above, below, rises, falls, silent, fault, forecast }: Condition): Sign[] {
  if (silent || fault) return [];
  if (forecast) return signsOf(forecast as Condition);
  if (above !== undefined || rises) return [1];
  return below !== undefined || falls ? [-1] : [1, -1];
}

const optionalMs = (text: string | true | undefined) =>
  typeof text === 'string' ? durationMs(text) : undefined;

function settle(layers: Partial<RuleSettings>[]): Settings {
  // A clear level belongs to the condition that it was given with, or after.
  const merged = layers.reduce((under, over) => ({
    ...under,
    ...(over.when && { clear: undefined }),
    ...over,
  })) as RuleSettings;
  const { when, severity, clear } = merged;
  return {
    when,
    severity,
    clear,
    signs: signsOf(when),
    withinMs: optionalMs((when.rises ?? when.falls ?? when.forecast)?.within),
    silentMs: optionalMs(when.silent),
    clearForMs: optionalMs(merged.clearFor),
    maxHoldMs: optionalMs(merged.maxHold),
    forMs: optionalMs(merged.for),
  };
}

const plain = new WeakMap<RuleRequest, () => Settings>();

/** Shared by all the series that no override matches. */
function plainSettings(rule: RuleRequest): () => Settings {
  if (!plain.has(rule)) {
    const settings = settle([rule]);
    plain.set(rule, () => settings);
  }
  return plain.get(rule)!;
}

export function settingsOf(rule: RuleRequest, series: Series): (t: number) => Settings {
  const overrides = (rule.overrides ?? []).filter((override) => selects(override, series));
  if (overrides.length === 0) return plainSettings(rule);
  let settings = settle([rule, ...overrides]);
  if (!overrides.some(({ season }) => season)) return () => settings;

  let settledDay = NaN;
  return (t) => {
    if (Math.floor(t / DAY) === settledDay) return settings;
    settledDay = Math.floor(t / DAY);
    const today = new Date(t).toISOString().slice(5, 10);
    const inForce = overrides.filter(({ season: { from, to } = { from: today, to: today } }) =>
      from <= to ? today >= from && today <= to : today >= from || today <= to,
    );
    return (settings = settle([rule, ...inForce]));
  };
}

/** Settings that between them have every `when` and `for` that the seasons can give a series. */
export function possibleSettings(rule: RuleRequest, series: Series): Settings[] {
  const overrides = (rule.overrides ?? []).filter((override) => selects(override, series));
  const seasonal = overrides.filter(({ season }) => season);
  return [undefined, ...seasonal].map((one) =>
    settle([rule, ...overrides.filter((override) => !override.season || override === one)]),
  );
}

export function describeCondition(
  { above, below, outside, rises, falls, silent }: Condition,
  sign: Sign,
): string {
  if (above !== undefined) return `above ${above}`;
  if (below !== undefined) return `below ${below}`;
  if (outside) return sign > 0 ? `above ${outside[1]}` : `below ${outside[0]}`;
  const change = rises ?? falls;
  if (change) return `${rises ? 'up' : 'down'} over ${change.by} within ${change.within}`;
  return silent ? 'silent' : `unusually ${sign > 0 ? 'high' : 'low'}`;
}
