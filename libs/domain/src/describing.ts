// Selections, filters and hours in a few words, for lists.
import type { Matcher } from './selection.js';
import type { AlertFilter } from './subscriptions.js';
import type { Weekly } from './weekly.js';

const describeMatcher = (matcher: Matcher) =>
  typeof matcher === 'string'
    ? matcher
    : Array.isArray(matcher)
      ? matcher.join(' or ')
      : matcher.glob;

const describeTags = (tags: Record<string, Matcher>) =>
  Object.entries(tags).map(([name, matcher]) => `${name}=${describeMatcher(matcher)}`);

/** A selection is a filter too. */
export function describeFilter(filter: AlertFilter): string {
  const { metric, tags = {}, rule, minSeverity, verdicts, sources, near } = filter;
  const parts = [
    metric && describeMatcher(metric),
    ...describeTags(tags),
    filter.exact && 'no other tags',
    rule && `rule ${describeMatcher(rule)}`,
    sources && `at ${sources.map((source) => describeTags(source).join(' ')).join(' or ')}`,
    near && `within ${near.km} km of ${near.latitude}, ${near.longitude}`,
    minSeverity && `${minSeverity} or worse`,
    verdicts?.map((verdict) => `${verdict.replace('-', ' ')}s`).join(' and '),
  ];
  return parts.filter(Boolean).join(', ') || 'everything';
}

export const describeHours = ({ from, to, days }: Weekly) =>
  `${from}-${to}${days ? ` ${days.join(',')}` : ''}`;
