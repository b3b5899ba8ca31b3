// What an event at one source means for those below it.
import {
  type Pulse,
  type Travel,
  arrivalTime,
  median,
  peakDownstream,
  travelOver,
} from '#algorithms';
import {
  type Alert,
  type Approach,
  MINUTE,
  type PlacedAlert,
  type Reach,
  type Readings,
  SECOND,
  type Tags,
  firstAtOrAfter,
  formatSeries,
  matches,
} from '#domain';
import { placeName } from './wording.js';

/** The readings before an event that give the usual level. */
export const BASELINE_READINGS = 96;
const MOST_STEPS = 100;
/** What a station measures that is not in the water. */
const STAYS_PUT = /batt|volt|rssi|signal|panel|logger|rain|precip|wind|humid|solar|(?<![a-z])air/i;
/** The conditions that a level meets, unlike a silence or a fault class. */
const MEASURED = /^(above|below|up|down|unusually) /;
const FALLING = /^(below|down|unusually low)/;

export interface FlowLink {
  upstream: string;
  downstream: string;
  reach: Reach;
}

export interface Route {
  source: string;
  metres: number;
  travel: Travel;
}

/** The quickest way to each source that an alert's metric can flow to. */
export function routesFrom({ alert, source }: PlacedAlert, links: FlowLink[]): Route[] {
  if (!MEASURED.test(alert.condition) || alert.crossesAt !== undefined) return [];
  const carrying = links.filter(({ reach: { carries } }) =>
    carries ? matches(carries, alert.metric) : !STAYS_PUT.test(alert.metric),
  );
  const reached = new Map<string, Route>();
  const frontier: Route[] = [{ source, metres: 0, travel: { mean: 0, variance: 0 } }];
  while (frontier.length > 0) {
    const here = frontier.sort((a, b) => b.travel.mean - a.travel.mean).pop()!;
    if (reached.has(here.source)) continue;
    reached.set(here.source, here);
    for (const { upstream, downstream, reach } of carrying) {
      if (upstream !== here.source) continue;
      const { mean, variance } = travelOver(reach.length, reach.velocity, reach.dispersion);
      frontier.push({
        source: downstream,
        metres: here.metres + reach.length,
        travel: { mean: here.travel.mean + mean, variance: here.travel.variance + variance },
      });
    }
  }
  return [...reached.values()].slice(1);
}

/** An event as a rise over the usual level, in seconds from its start. A fall has a `sign` of -1. */
export interface Plume {
  usual: number;
  sign: number;
  extreme: number;
  pulse: Pulse;
}

/** `readings` are the event's sound ones, after up to `BASELINE_READINGS` earlier ones. */
export function plumeOf({ startedAt, condition, value }: Alert, { t, v }: Readings): Plume {
  const first = firstAtOrAfter(t, startedAt);
  const sign = FALLING.test(condition) ? -1 : 1;
  const usual = first > 0 ? median(v.subarray(0, first)) : sign > 0 ? Math.min(value, 0) : value;
  // An open alert's own value is only as fresh as its last change.
  const extreme = v.subarray(first).reduce((a, b) => (sign * b > sign * a ? b : a), value);
  const top = Math.max(sign * (extreme - usual), 0);
  const cadence = t.length > 1 ? (t.at(-1)! - t[0]) / (t.length - 1) : MINUTE;
  const seconds = (i: number) => ((t[i] ?? t.at(-1)! + cadence) - startedAt) / SECOND;
  // The climb towards the limit is part of the plume.
  let start = first;
  while (start > 0 && sign * (v[start - 1] - usual) > top / 10) start--;
  if (start === t.length)
    return { usual, sign, extreme, pulse: { edges: [0, cadence / SECOND], heights: [top] } };

  const pulse: Pulse = { edges: [seconds(start)], heights: [] };
  const size = Math.ceil((t.length - start) / MOST_STEPS);
  for (let i = start; i < t.length; i += size) {
    const step = v.subarray(i, i + size);
    const mean = step.reduce((sum, reading) => sum + reading / step.length, 0);
    pulse.heights.push(Math.max(sign * (mean - usual), 0));
    pulse.edges.push(seconds(Math.min(i + size, t.length)));
  }
  return { usual, sign, extreme, pulse };
}

const rounded = (value: number) => Number(value.toPrecision(3));

export type Warning = Omit<Alert, 'id' | 'acknowledged' | 'overruled'> & { approaching: Approach };

/** The warning for one source below, as of `nowMs`. It ends once the event's tail has passed. */
export function warningOf(
  { alert: cause, source }: PlacedAlert,
  { usual, sign, extreme, pulse }: Plume,
  { metres, travel, tags }: Route & { tags: Tags },
  earlier: Alert | undefined,
  nowMs: number,
): Warning {
  const after = (seconds: number) => Math.round(cause.startedAt + seconds * SECOND);
  const [soonest, longest] = [0.05, 0.95].map((share) => arrivalTime(travel, share));
  const passesAt = cause.endedAt === null ? Infinity : Math.round(cause.endedAt + longest * SECOND);
  const { at, height } = peakDownstream(travel, pulse);
  const peak = rounded(usual + sign * height);
  const peakIfItLasts = cause.endedAt === null ? extreme : null;
  // People were given the worse of the two figures, so only a worse one still is news.
  const rise = Math.abs((peakIfItLasts ?? peak) - usual);
  const before = earlier?.approaching;
  const isWorse = !before || rise > 2 * before.announcedRise;
  const upstream = JSON.parse(source) as Tags;
  const lasting =
    peakIfItLasts === null
      ? ''
      : ` from what has passed so far, and near ${rounded(peakIfItLasts)} if it lasts`;
  return {
    ruleId: cause.ruleId,
    rule: cause.rule,
    metric: cause.metric,
    tags,
    condition: `${cause.condition} upstream, at ${placeName(upstream)}`,
    severity: cause.severity,
    check: null,
    state: passesAt > nowMs ? 'firing' : 'resolved',
    verdict: 'event',
    verified: cause.verified,
    late: false,
    reasons: [
      `${formatSeries(cause)} reached ${rounded(extreme)}, ${rounded(metres / 1000)} km upstream`,
      `the peak here should be near ${peak}${lasting}`,
    ],
    value: peak,
    startedAt: earlier?.startedAt ?? nowMs,
    notifiedAt: earlier?.notifiedAt ?? nowMs,
    endedAt: passesAt > nowMs ? null : Math.max(passesAt, earlier?.startedAt ?? nowMs),
    approaching: {
      causeId: cause.id,
      upstream,
      earliest: after(soonest),
      latest: after(longest),
      peak,
      peakAt: after(at),
      peakIfItLasts,
      revision: (before?.revision ?? 0) + Number(isWorse),
      announcedRise: before && !isWorse ? before.announcedRise : rise,
    },
  };
}
