// Subscriptions are filed under keys, so that an alert finds its own without seeing the others.
// A key joins one value of each field that a filter tests. The filter's list of fields is its
// "shape", and an alert looks up one key for each shape in use.
import { createHash } from 'node:crypto';
import type { AlertFilter, Matcher, PlacedAlert, SeriesName } from '#domain';
import { chordOf, pointOf } from './geography.js';
import { seriesOf, severitiesFrom, sourceName } from './matching.js';

const MOST_KEYS = 10_000;
/** Postgres indexes the shape, so it must stay short. */
const LONGEST_SHAPE = 500;
const LONGEST_AFFIX = 32;

/** For text, `size` is how many characters count: from the end if negative. For `near`, a grid. */
type Field = [name: string, size?: number];

interface Facet {
  field: Field;
  values: string[];
}

function textFacet(name: string, matcher: Matcher | undefined): Facet[] {
  if (matcher === undefined) return [];
  if (typeof matcher === 'string' || Array.isArray(matcher))
    return [{ field: [name], values: [matcher].flat() }];
  const parts = matcher.glob.split(/[*?]/);
  const [start, end] = [parts[0].slice(0, LONGEST_AFFIX), parts.at(-1)!.slice(-LONGEST_AFFIX)];
  return start.length >= end.length
    ? [{ field: [name, start.length], values: [start] }]
    : [{ field: [name, -end.length], values: [end] }];
}

const product = (lists: string[][]) =>
  lists.reduce<string[][]>(
    (rows, list) => rows.flatMap((row) => list.map((value) => [...row, value])),
    [[]],
  );

const cellOf = (x: number, size: number) => String(Math.floor(x / 2 ** size));

/** Cells at least as wide as the circle, so that it touches at most eight. */
function nearFacet(near: AlertFilter['near']): Facet[] {
  if (!near) return [];
  const radius = chordOf(near.km) * 1.001;
  const size = Math.ceil(Math.log2(2 * radius));
  const axes = pointOf(near).map((x) => [cellOf(x - radius, size), cellOf(x + radius, size)]);
  return [{ field: ['near', size], values: product(axes).map(String) }];
}

/** Two filters may share a key by chance, as each match is checked again. */
function keyOf(shape: string, values: unknown[]): string {
  return createHash('sha256')
    .update(shape + JSON.stringify(values))
    .digest('base64url')
    .slice(0, 12);
}

export interface Filing {
  shape: string;
  keys: string[];
}

/** Every alert that the filter matches will look up one of these keys. */
export function filingOf(filter: AlertFilter): Filing {
  // The telling fields come first, as any that would make too many keys is left out.
  const facets = [
    ...textFacet('source', filter.sources?.map(sourceName)),
    ...nearFacet(filter.near),
    ...Object.keys(filter.tags ?? {})
      .sort()
      .flatMap((name) => textFacet(`tag ${name}`, filter.tags![name])),
    ...textFacet('rule', filter.rule),
    ...textFacet('metric', filter.metric),
    ...textFacet('verdict', filter.verdicts),
    ...textFacet('severity', filter.minSeverity && severitiesFrom(filter.minSeverity)),
  ];
  const fields: Field[] = [];
  const lists: string[][] = [];
  let count = 1;
  for (const { field, values } of facets) {
    const list = [...new Set(values)];
    if (count * list.length > MOST_KEYS) continue;
    if (JSON.stringify([...fields, field]).length > LONGEST_SHAPE) continue;
    count *= list.length;
    fields.push(field);
    lists.push(list);
  }
  const shape = JSON.stringify(fields);
  return { shape, keys: product(lists).map((values) => keyOf(shape, values)) };
}

function valueOf(
  [name, size]: Field,
  { alert: { rule, verdict, severity }, source, location }: PlacedAlert,
  { metric, tags }: SeriesName,
): string | undefined {
  if (name === 'near')
    return location ? String(pointOf(location).map((x) => cellOf(x, size!))) : undefined;
  const tag = name.slice('tag '.length);
  const text = name.startsWith('tag ')
    ? Object.hasOwn(tags, tag) && tags[tag]
    : { source, rule, metric, verdict, severity }[name];
  if (!text) return undefined;
  return size === undefined ? text : size < 0 ? text.slice(size) : text.slice(0, size);
}

/** Gives the keys under which an alert's subscribers are filed, among filters of these shapes. */
export function keyFinder(shapes: string[]): (placed: PlacedAlert) => string[] {
  const parsed = shapes.map((shape) => ({ shape, fields: JSON.parse(shape) as Field[] }));
  return (placed) =>
    seriesOf(placed.alert).flatMap((series) =>
      parsed.flatMap(({ shape, fields }) => {
        const values = fields.map((field) => valueOf(field, placed, series));
        return values.includes(undefined) ? [] : [keyOf(shape, values)];
      }),
    );
}
