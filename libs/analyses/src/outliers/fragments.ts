// Findings as shards see them. Neighbouring fragments are joined when the run ends.
import { NEIGHBOURS, type Stretch } from '#algorithms';
import {
  FINDINGS_PER_RUN,
  type Finding,
  type RankRequest,
  type Series,
  formatDuration,
  ranksSources,
} from '#domain';

/** `start` and `end` are positions. The other fields but `weight` are those of a finding. */
export interface Fragment extends Stretch, Pick<Finding, 'from' | 'to' | 't' | 'v' | 'score'> {
  type: 'outlier' | 'frozen';
  /** The numbers of the series or source that it is about, and of the series that it names. */
  subject: number;
  series: number;
  /** Neighbours make a finding when their weights add up to 1. */
  weight: number;
  gapMs: number;
  reason: string;
}

export const short = (value: number) => Number(value.toPrecision(4));

/** The times of the readings from `start` up to `end`, and how far off a neighbour may be. */
export function timesOf(t: Float64Array, { start, end }: Stretch) {
  const stepAt = (i: number) => (i > 0 && i < t.length ? t[i] - t[i - 1] : Infinity);
  const step = Math.min(stepAt(start), stepAt(start + 1));
  return { from: t[start], to: t[end - 1] + 1, gapMs: step < Infinity ? NEIGHBOURS * step : 0 };
}

const byPlace = (a: Fragment, b: Fragment) =>
  a.subject - b.subject ||
  a.type.localeCompare(b.type) ||
  a.start - b.start ||
  a.end - b.end ||
  a.score - b.score;

const byImportance = (a: Fragment, b: Fragment) =>
  Math.min(b.weight, 1) - Math.min(a.weight, 1) || b.score - a.score || byPlace(a, b);

/** Adds a fragment to a list in order of place, or merges it with the last if they are neighbours. */
export function appendFragment(list: Fragment[], next: Fragment): void {
  const last = list.at(-1);
  // Two values that each stood still are two stretches, however close.
  const reach = next.type === 'outlier' ? NEIGHBOURS : 0;
  if (last?.subject !== next.subject || last.type !== next.type || next.start >= last.end + reach) {
    list.push(next);
    return;
  }
  list[list.length - 1] = {
    ...(next.score >= last.score ? next : last),
    start: last.start,
    from: last.from,
    end: Math.max(last.end, next.end),
    to: Math.max(last.to, next.to),
    weight: last.weight + next.weight,
  };
}

/** Keeps the most important fragments, so that a shard's memory has a bound. */
export class Fragments {
  private readonly kept: Fragment[] = [];

  add(fragments: Fragment[]): void {
    for (const fragment of fragments)
      if (this.kept.push(fragment) > 4 * FINDINGS_PER_RUN) this.best();
  }

  best(): Fragment[] {
    this.kept.sort(byImportance).splice(2 * FINDINGS_PER_RUN);
    return this.kept;
  }
}

/** The whole findings, highest score first. */
export function joinFragments(fragments: Fragment[]): Fragment[] {
  const all = new Fragments();
  all.add(fragments);
  const joined: Fragment[] = [];
  for (const fragment of all.best().sort(byPlace)) appendFragment(joined, fragment);
  return joined
    .filter(({ weight }) => weight >= 1)
    .sort(byImportance)
    .slice(0, FINDINGS_PER_RUN);
}

export function findingOf(
  request: RankRequest,
  fragment: Fragment,
  { id, metric, tags }: Series,
): Finding {
  const { type, from, to, gapMs, t, v, score, start, end, reason } = fragment;
  const extent = `It lasted ${end - start} readings, over ${formatDuration(to - 1 - from)}`;
  return {
    type,
    subject: type === 'outlier' && ranksSources(request) ? 'source' : 'series',
    seriesId: id,
    metric,
    tags,
    from,
    to,
    gapMs,
    t,
    v,
    score: type === 'frozen' ? end - start : score,
    condition: type === 'frozen' ? `frozen at ${v}` : 'an outlier',
    reasons: end - start > 1 ? [reason, extent] : [reason],
  };
}
