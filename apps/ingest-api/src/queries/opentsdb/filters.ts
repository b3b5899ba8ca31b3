// http://opentsdb.net/docs/build/html/user_guide/query/filters.html
import { Script, createContext } from 'node:vm';
import { RE2JS } from 're2js';
import { InputError, SECOND, type Series, type Tags, messageOf, quote } from '#domain';
import { Pacer, chunks } from '#storage';

export interface Filter {
  type: string;
  tagk: string;
  filter: string;
  groupBy: boolean;
}

type Test = (value: string) => boolean;
type Maker = (filter: string) => Test;

const literalOr: Maker = (filter) => {
  const values = new Set(filter.split('|'));
  return (value) => values.has(value);
};

/** RE2 takes linear time, whatever the pattern. */
const regexp: Maker = (filter) => {
  try {
    const pattern = RE2JS.compile(filter);
    return (value) => pattern.matcher(value).find();
  } catch (error) {
    throw new InputError(`The filter ${quote(filter)} is not valid: ${messageOf(error)}`);
  }
};

const wildcard: Maker = (filter) => {
  if (filter === '*') return () => true;
  const parts = filter.split('*').map((part) => RE2JS.quote(part));
  return regexp(`(?s)^${parts.join('.*')}$`);
};

const anyCase =
  (make: Maker): Maker =>
  (filter) => {
    const test = make(filter.toLowerCase());
    return (value) => test(value.toLowerCase());
  };

const not =
  (make: Maker): Maker =>
  (filter) => {
    const test = make(filter);
    return (value) => !test(value);
  };

const FILTERS = new Map<string, [make: Maker, example: string, description: string]>([
  ['literal_or', [literalOr, 'mill|weir', 'One of these values']],
  ['iliteral_or', [anyCase(literalOr), 'mill|weir', 'One of these values, in any letter case']],
  ['not_literal_or', [not(literalOr), 'mill|weir', 'None of these values']],
  [
    'not_iliteral_or',
    [not(anyCase(literalOr)), 'mill', 'None of these values, in any letter case'],
  ],
  ['wildcard', [wildcard, 'web*', '* stands for any text']],
  ['iwildcard', [anyCase(wildcard), 'web*', '* stands for any text, in any letter case']],
  ['regexp', [regexp, '^web[0-9]+$', 'Holds a match of this RE2 expression']],
  ['not_key', [() => () => false, '', 'Lacks the tag']],
]);

export const FILTER_HELP = Object.fromEntries(
  [...FILTERS].map(([type, [, example, description]]) => [
    type,
    { examples: `host=${type}(${example})`, description },
  ]),
);

/** From the older `tags` form: `mill`, `mill|weir`, `web*` or `regexp(…)`. */
export function tagFilter(tagk: string, text: string, groupBy: boolean): Filter {
  const [, type, filter] = /^(\w+)\((.*)\)$/s.exec(text) ?? [];
  if (FILTERS.has(type)) return { type, tagk, filter, groupBy };
  return { type: text.includes('*') ? 'iwildcard' : 'literal_or', tagk, filter: text, groupBy };
}

/** Every filter must hold. With `explicitTags`, a series may have no tag that none of them names. */
function tagsTest(filters: Filter[], explicitTags: boolean): (tags: Tags) => boolean {
  const tests = filters.map(({ type, tagk, filter }) => {
    const test = FILTERS.get(type)?.[0](filter);
    if (!test)
      throw new InputError(
        `The filter type ${quote(type)} is none of ${[...FILTERS.keys()].join(', ')}`,
      );
    return (tags: Tags) => (Object.hasOwn(tags, tagk) ? test(tags[tagk]) : type === 'not_key');
  });
  const named = new Set(filters.map(({ tagk }) => tagk));
  return (tags) =>
    tests.every((test) => test(tags)) &&
    (!explicitTags || Object.keys(tags).every((name) => named.has(name)));
}

const SERIES_PER_STEP = 200;
const CALL = new Script('work()');
const context = createContext();

/** Linear time can still be long: `(.?){1000}` a hundred times over takes seconds for each value. */
function withinASecond<T>(work: () => T): T {
  context.work = work;
  try {
    return CALL.runInContext(context, { timeout: SECOND }) as T;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new InputError(
      `The filters take over a second to compile, or to test ${SERIES_PER_STEP} series. Simplify them.`,
    );
  }
}

export async function filterSeries(
  series: Series[],
  filters: Filter[],
  explicitTags: boolean,
): Promise<Series[]> {
  const isWanted = withinASecond(() => tagsTest(filters, explicitTags));
  const wanted: Series[] = [];
  await new Pacer().forEach(chunks(series, SERIES_PER_STEP), (some) =>
    wanted.push(...withinASecond(() => some.filter(({ tags }) => isWanted(tags)))),
  );
  return wanted;
}

/** The filters that name their values, for the store to narrow its search by. */
export const literalsOf = (filters: Filter[]) =>
  Object.fromEntries(
    filters.flatMap(({ type, tagk, filter }) =>
      type === 'literal_or' ? [[tagk, filter.split('|')]] : [],
    ),
  );
