// A selection as SQL. A property test holds it to `selects`.
import { type Matcher, type Selection, isGlob } from '#domain';

const likePattern = (glob: string) =>
  glob
    .replace(/[\\%_]/g, '\\$&')
    .replaceAll('*', '%')
    .replaceAll('?', '_');

const BY_TAGS = `tags @> $2 AND ($3::jsonb = '{}' OR NOT EXISTS (
  SELECT FROM jsonb_each($3) wanted(tag, matcher) WHERE CASE jsonb_typeof(matcher)
    WHEN 'array' THEN matcher ? (tags ->> tag)
    ELSE tags ->> tag LIKE matcher #>> '{}' END IS NOT TRUE))`;

const NO_OTHER_TAGS = `AND NOT EXISTS (
  SELECT FROM jsonb_object_keys(tags) own WHERE NOT $2::jsonb ? own AND NOT $3::jsonb ? own)`;

/** `rows` is a table expression with a WHERE clause. It takes the first three parameters. */
export function selected({ metric = { glob: '*' }, tags = {}, exact: hasNoOthers }: Selection) {
  const exact: [string, string][] = [];
  const others: [string, string | string[]][] = [];
  for (const [name, matcher] of Object.entries(tags) as [string, Matcher | undefined][]) {
    if (matcher === undefined) continue;
    const texts = isGlob(matcher) ? undefined : [matcher].flat();
    if (texts?.length === 1) exact.push([name, texts[0]]);
    else others.push([name, isGlob(matcher) ? likePattern(matcher.glob) : texts!]);
  }
  return {
    rows: `known_series WHERE metric ${isGlob(metric) ? 'LIKE $1' : '= ANY($1)'} AND ${BY_TAGS}
      ${hasNoOthers ? NO_OTHER_TAGS : ''}`,
    values: [
      isGlob(metric) ? likePattern(metric.glob) : [metric].flat(),
      JSON.stringify(Object.fromEntries(exact)),
      JSON.stringify(Object.fromEntries(others)),
    ],
  };
}
