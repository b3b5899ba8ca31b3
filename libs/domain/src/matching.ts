import type { Matcher, Selection } from './selection.js';
import type { SeriesName } from './series.js';

/** `*` is any text and `?` any one character. Unlike a regular expression, this cannot blow up. */
function matchesGlob(glob: string[], text: string[]): boolean {
  let g = 0;
  let star = -1;
  let resume = 0;
  for (let i = 0; i < text.length;) {
    if (glob[g] === '*') {
      star = g++;
      resume = i;
    } else if (glob[g] === '?' || glob[g] === text[i]) {
      g++;
      i++;
    } else if (star >= 0) {
      g = star + 1;
      i = ++resume;
    } else return false;
  }
  return glob.slice(g).every((char) => char === '*');
}

export const isGlob = (matcher?: Matcher) => typeof matcher === 'object' && 'glob' in matcher;

export function matches(matcher: Matcher | undefined, text: string): boolean {
  if (matcher === undefined) return true;
  if (typeof matcher === 'string') return matcher === text;
  if (Array.isArray(matcher)) return matcher.includes(text);
  return matchesGlob(Array.from(matcher.glob), Array.from(text));
}

/** A series that lacks a tag never matches a condition on that tag. */
export function selects(selection: Selection, { metric, tags }: SeriesName): boolean {
  const wanted = Object.entries(selection.tags ?? {});
  return (
    matches(selection.metric, metric) &&
    wanted.every(([name, matcher]) => Object.hasOwn(tags, name) && matches(matcher, tags[name])) &&
    (!selection.exact || Object.keys(tags).length === wanted.length)
  );
}
