import { InputError, quote } from './errors.js';
import { LIMITS } from './limits.js';

export type Tags = Record<string, string>;

export interface SeriesName {
  metric: string;
  tags: Tags;
}

/** A checked name, ready to be stored. */
export interface SeriesKey extends SeriesName {
  /** Equal for two series exactly when their metrics and tags are equal. */
  key: string;
  /** The Influx field that the metric was made from, to detect two fields that make one metric. */
  field?: string;
  /** The store notes its answer here. Parsers keep their keys, so each is looked up only once. */
  place?: { id: number; partition: number };
}

export interface Series extends SeriesName {
  id: number;
  source: string;
  partition: number;
  unit?: string | null;
}

/** A series of the same metric at a source upstream. */
export interface Upstream {
  series: Series;
  travelMs: number;
}

/** One series' readings, in rising time order with no time repeated. */
export interface Readings {
  t: Float64Array;
  v: Float64Array;
}

/** Postgres text can hold neither NUL nor half a surrogate pair. */
export const isStorable = (text: string) => !text.includes('\0') && text.isWellFormed();

function checkName(what: string, text: string, limit: number = LIMITS.nameLength): void {
  if (text === '') throw new InputError(`${what} is empty`);
  if (text.length > limit) throw new InputError(`${what} is longer than ${limit} characters`);
  if (!isStorable(text)) {
    throw new InputError(`${what} holds a NUL character or half a surrogate pair`);
  }
}

export function sortedTags(tags: Tags): [string, string][] {
  return Object.entries(tags).sort(([a], [b]) => (a < b ? -1 : 1));
}

export function keyOf({ metric, tags }: SeriesName): string {
  return JSON.stringify([metric, ...sortedTags(tags)]);
}

/** Throws an `InputError` for a name that cannot be stored. */
export function seriesKey(metric: string, tags: Tags, field?: string): SeriesKey {
  checkName('the metric name', metric, LIMITS.metricLength);
  const entries = Object.entries(tags);
  if (entries.length > LIMITS.tagsPerSeries) {
    throw new InputError(
      `${entries.length} tags are more than the limit of ${LIMITS.tagsPerSeries}`,
    );
  }
  for (const [name, value] of entries) {
    checkName('a tag name', name);
    checkName(`the value of tag ${quote(name)}`, value);
  }
  return { metric, tags, key: keyOf({ metric, tags }), field, place: undefined };
}

/** About how much memory it takes to remember a series. */
export const bytesOf = ({ key }: SeriesKey) => key.length + 200;

export const DEFAULT_SOURCE_TAGS = ['station', 'instance', 'host', 'room', 'device', 'site'];

/**
 * What a series' sensor is mounted on, as JSON: the first of `sourceTags` that it has, with any host
 * and site around that, or else all its tags.
 */
export function sourceOf(tags: Tags, sourceTags: readonly string[]): string {
  const first = sourceTags.find((name) => Object.hasOwn(tags, name));
  const naming = sortedTags(tags).filter(
    ([name]) => first === undefined || name === first || name === 'host' || name === 'site',
  );
  return JSON.stringify(Object.fromEntries(naming));
}

/** `turbidity{station=mill}`, for people to read. */
export function formatSeries({ metric, tags }: SeriesName): string {
  const pairs = sortedTags(tags).map(([name, value]) => `${name}=${value}`);
  return pairs.length > 0 ? `${metric}{${pairs.join(', ')}}` : metric;
}
