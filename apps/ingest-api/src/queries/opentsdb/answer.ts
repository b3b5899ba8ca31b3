import { SECOND, formatValue } from '#domain';
import { type Result, commonTags } from '../engine/engine.js';
import { filtersOf } from './plan.js';
import type { Request } from './request.js';

const POINTS_PER_CHUNK = 4096;

/** `results` has a list for each of the request's queries. `arrays` gives points as pairs. */
export function* answerJson(request: Request, results: Result[][], arrays: boolean) {
  const perUnit = request.msResolution ? 1 : SECOND;
  let separator = '';
  yield '[';
  for (const [index, query] of request.queries.entries()) {
    // JSON has no NaN, so OpenTSDB quotes it.
    const none = query.downsample?.endsWith('-nan') ? '"NaN"' : 'null';
    for (const { members, points } of results[index]) {
      const tags = commonTags(members);
      const names = new Set(members.flatMap((series) => Object.keys(series.tags)));
      const head = JSON.stringify({
        metric: query.metric,
        tags,
        aggregateTags: [...names].filter((name) => !Object.hasOwn(tags, name)).sort(),
        query: request.showQuery
          ? { ...query, tags: query.tags ?? {}, filters: filtersOf(query), index }
          : undefined,
      });
      let text = `${separator}${head.slice(0, -1)},"dps":${arrays ? '[' : '{'}`;
      separator = ',';
      const { t, v } = points;
      for (let i = 0; i < t.length; i++) {
        const time = Math.floor(t[i] / perUnit);
        const value = Number.isFinite(v[i]) ? formatValue(v[i]) : none;
        if (i > 0) text += ',';
        text += arrays ? `[${time},${value}]` : `"${time}":${value}`;
        if ((i + 1) % POINTS_PER_CHUNK > 0) continue;
        yield text;
        text = '';
      }
      yield `${text}${arrays ? ']' : '}'}}`;
    }
  }
  yield ']';
}
