// What must be settled before a series is modelled. Spikes and the season each bear on the other.
import { type History, cadenceOf, unitOf } from './history.js';
import { findSeason } from './season.js';
import { findSuspects, withoutRecurring, withoutSuspects } from './suspects.js';

export interface Study {
  /** What the values of `all` and `trusted` were divided by. */
  unit: number;
  all: History;
  trusted: History;
  cadenceMs: number;
  seasonMs: number | null;
}

/** `season` is a length, null for none, or a test of the lengths that may be detected. */
export function study(
  { t, v }: History,
  season: number | null | ((seasonMs: number) => boolean),
): Study {
  const unit = unitOf(v);
  const all = { t, v: v.map((value) => value / unit) };
  const cadenceMs = cadenceOf(t);
  const suspects = findSuspects(all);
  const calm = withoutSuspects(all, suspects);
  const seasonMs =
    typeof season === 'function'
      ? findSeason([...new Set([calm, all])], cadenceMs, season)
      : season;
  const trusted = seasonMs ? withoutSuspects(all, withoutRecurring(suspects, all, seasonMs)) : calm;
  return { unit, all, trusted, cadenceMs, seasonMs };
}
