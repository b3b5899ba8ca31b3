// http://opentsdb.net/docs/build/html/api_http/query/index.html
// Unknown keys are ignored, as Grafana sends its editor's fields too.
import { z } from 'zod';
import { InputError, isStorable, quote, textSchema } from '#domain';
import { tagFilter } from './filters.js';

const MAX_QUERIES = 100;
const MAX_FILTERS = 100;
const MAX_FILTER_LENGTH = 65_536;

const flag = z.union([z.boolean(), z.stringbool()], 'must be true or false').nullish();
const moment = z.union([z.number(), z.string()], 'must be a time');
const filterText = z
  .union([z.string(), z.number()])
  .transform(String)
  .pipe(z.string().max(MAX_FILTER_LENGTH).refine(isStorable, 'must be valid text without NUL'));
const amount = z.preprocess((given) => (given === '' ? null : given), z.coerce.number().nullish());

const subQuerySchema = z.object({
  metric: textSchema,
  aggregator: z.string(),
  downsample: z.string().nullish(),
  rate: flag,
  rateOptions: z
    .object({ counter: flag, counterMax: amount, resetValue: amount, dropResets: flag })
    .nullish(),
  tags: z.record(textSchema, filterText).nullish(),
  filters: z
    .array(
      z.object({
        type: z.string(),
        tagk: textSchema,
        filter: filterText.default(''),
        groupBy: flag,
      }),
    )
    .max(MAX_FILTERS)
    .nullish(),
  explicitTags: flag,
});
export type SubQuery = z.output<typeof subQuerySchema>;

const unsupported = (what: string) => flag.refine((given) => !given, what);

export const requestSchema = z.object({
  start: moment,
  end: moment.nullish(),
  timezone: z.string().nullish(),
  queries: z.array(subQuerySchema).min(1).max(MAX_QUERIES),
  msResolution: flag,
  showQuery: flag,
  useCalendar: unsupported('is not supported: buckets are counted from 1970 in UTC'),
  delete: unsupported('is not supported: use DELETE /api/v1/readings'),
});
export type Request = z.output<typeof requestSchema>;

/** In a URL, a switch is on by being there. */
export const switchParam = z
  .unknown()
  .optional()
  .transform((given) => given !== undefined && given !== 'false');

/** `name=text,…`. A comma inside a filter's brackets belongs to it. */
function parsePairs(text: string): [name: string, text: string][] {
  return (text.match(/[^,=]*=\w+\(.*?\)(?=,|$)|[^,]+/gs) ?? []).map((pair) => {
    const [, name, value] = /^([^=]+)=(.+)$/s.exec(pair) ?? [];
    if (!name) throw new InputError(`${quote(pair)} must read name=value`);
    return [name, value];
  });
}

/** `metric{name=text,…}{name=text,…}`, where either list may be missing. */
export function parseSelector(text: string) {
  const open = text.indexOf('{');
  if (open < 0) return { metric: text, first: [], second: [] };
  if (!text.endsWith('}')) throw new InputError(`${quote(text)} lacks its closing }`);
  const [first, second = '', ...more] = text.slice(open + 1, -1).split('}{');
  if (more.length > 0) throw new InputError(`${quote(text)} has more than two lists of filters`);
  return { metric: text.slice(0, open), first: parsePairs(first), second: parsePairs(second) };
}

/** `aggregator:[downsample:][rate[{…}]:][explicit_tags:]metric{grouping filters}{other filters}` */
function parseSubQuery(text: string): SubQuery {
  const [head, aggregator] = /^(\w+):/.exec(text) ?? [];
  if (!head) throw new InputError(`m: ${quote(text)} must read aggregator:metric`);
  const query: SubQuery = { aggregator, metric: '' };
  // A metric may hold colons, so only what is known to be an option is taken as one.
  const option = /(?:(\d+[a-z]+-[\w-]+)|(rate)(?:\{([^}]*)\})?|(explicit_tags)):/y;
  let at = (option.lastIndex = head.length);
  for (let match; (match = option.exec(text)); at = option.lastIndex) {
    const [, downsample, rate, rateOptions = '', explicitTags] = match;
    if (downsample) query.downsample = downsample;
    if (explicitTags) query.explicitTags = true;
    if (!rate) continue;
    const [kind, ...limits] = rateOptions.split(',');
    const [counterMax, resetValue] = limits.map((limit) => (limit ? Number(limit) : undefined));
    const counter = kind === 'counter' || kind === 'dropcounter';
    if (kind && !counter) throw new InputError(`m: ${quote(kind)} must be counter or dropcounter`);
    query.rate = true;
    query.rateOptions = { counter, counterMax, resetValue, dropResets: kind === 'dropcounter' };
  }
  const { metric, first, second } = parseSelector(text.slice(at));
  const filters = [
    ...first.map(([name, filter]) => tagFilter(name, filter, true)),
    ...second.map(([name, filter]) => tagFilter(name, filter, false)),
  ];
  return { ...query, metric, filters };
}

/** The parameters of a GET, as the body of a POST. */
export const requestParamsSchema = z
  .looseObject({
    m: z.union([z.string(), z.array(z.string())], 'is missing'),
    start: z.string(),
    end: z.string().optional(),
    tz: z.string().optional(),
    ms: switchParam,
    msResolution: switchParam,
    show_query: switchParam,
  })
  .transform(({ m, tz, ms, msResolution, show_query, ...rest }): unknown => ({
    ...rest,
    queries: [m].flat().map(parseSubQuery),
    timezone: tz,
    msResolution: ms || msResolution,
    showQuery: show_query,
  }))
  .pipe(requestSchema);
