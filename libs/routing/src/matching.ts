// Whether an alert is one that a filter asks for and, if not, why.
import {
  type Alert,
  type AlertFilter,
  type PlacedAlert,
  type ResidentOffer,
  type SeriesName,
  type Subscription,
  type Tags,
  formatSeries,
  matches,
  quote,
  selects,
  severitySchema,
  sourceOf,
} from '#domain';
import { distanceKm } from './geography.js';

/** The source that exactly these tags name. */
export const sourceName = (tags: Tags) => sourceOf(tags, []);

/** A silent source's one alert stands for all its series. */
export const seriesOf = (alert: Alert): SeriesName[] => [alert, ...(alert.others ?? [])];

export function severitiesFrom(least: Alert['severity']): Alert['severity'][] {
  return severitySchema.options.slice(severitySchema.options.indexOf(least));
}

/** The first condition that the alert fails, in words. */
export function mismatch(
  filter: AlertFilter,
  { alert, source, location }: PlacedAlert,
): string | undefined {
  const { verdicts, rule, minSeverity, sources, near } = filter;
  if (!matches(rule, alert.rule)) return `it does not ask for the rule ${quote(alert.rule)}`;
  if (!seriesOf(alert).some((series) => selects(filter, series)))
    return `its metric and tags do not select ${formatSeries(alert)}`;
  if (sources && !sources.some((tags) => sourceName(tags) === source))
    return `it does not ask for the source ${source}`;
  if (near) {
    if (!location) return `it asks by distance, and the source ${source} has no coordinates`;
    const km = distanceKm(near, location);
    if (km > near.km)
      return `the source is ${km.toFixed(1)} km away, and it asks for ${near.km} km`;
  }
  if (minSeverity && !severitiesFrom(minSeverity).includes(alert.severity))
    return `the severity is ${alert.severity}, and it asks for at least ${minSeverity}`;
  if (verdicts && !verdicts.some((verdict) => verdict === alert.verdict))
    return `the verdict is ${alert.verdict}, and it asks for ${verdicts.join(' or ')}`;
  return undefined;
}

export type Interest = Pick<Subscription, 'match' | 'standby' | 'resident'>;

/** Why a subscription is not among the first to hear of an alert. Undefined if it is. */
export function whyNot(
  { match, standby, resident }: Interest,
  placed: PlacedAlert,
  offer: ResidentOffer,
): string | undefined {
  if (standby) return 'it is on standby, and this alert was not escalated to it';
  if (resident === 'unconfirmed') return 'the resident has not confirmed it';
  if (resident) {
    if (!offer.enabled) return "residents' subscriptions are turned off";
    // A logger that has gone quiet is the operator's business.
    if (
      placed.alert.condition === 'silent' ||
      mismatch({ ...offer.match, sources: offer.sources }, placed)
    )
      return 'this is not offered to residents';
  }
  return mismatch(match, placed);
}
