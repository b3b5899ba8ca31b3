import { Readable } from 'node:stream';
import { Controller, Get, Header, Query } from '@nestjs/common';
import { z } from 'zod';
import {
  LIMITS,
  type Readings,
  type Selection,
  type Series,
  checkRange,
  listParam,
  rangeFields,
  tagParam,
  tagsSchema,
  timeRange,
} from '#domain';
import { Database, TooManyReadings, estimateReadings, findSeries, readRanges } from '#storage';
import { Route } from '../http/route.js';

const NUMBERS_PER_CHUNK = 20_000;

const seriesQuerySchema = z.strictObject({
  metric: listParam.optional().describe('Repeat it for alternatives'),
  tag: tagParam.optional().describe('name=value. Repeat a name for alternatives'),
});
const readingsQuerySchema = seriesQuerySchema.extend(rangeFields).check(checkRange);
const named = { metric: z.string(), tags: tagsSchema };

function selectionOf({ metric, tag = {} }: z.output<typeof seriesQuerySchema>): Selection {
  const tags = Object.entries(tag).map(
    ([name, values]) => [name, values.length === 1 ? values[0] : values] as const,
  );
  return { metric, tags: Object.fromEntries(tags) };
}

function* numbers(column: Float64Array): Generator<string> {
  for (let at = 0; at < column.length; at += NUMBERS_PER_CHUNK) {
    const chunk = Array.from(column.subarray(at, at + NUMBERS_PER_CHUNK));
    // JSON.stringify would lose the sign of -0.
    const text = chunk.some((n) => Object.is(n, -0))
      ? chunk.map((n) => (Object.is(n, -0) ? '-0' : n)).join()
      : JSON.stringify(chunk).slice(1, -1);
    yield at > 0 ? `,${text}` : text;
  }
}

async function* toJson(
  found: AsyncIterable<{ series: Series; readings: Readings }>,
): AsyncGenerator<string> {
  // Nothing is sent before the first read has worked, so that an outage still gets its status.
  let text = '{"series":[';
  let separator = '';
  for await (const { series, readings } of found) {
    if (readings.t.length === 0) continue;
    text += `${separator}{"metric":${JSON.stringify(series.metric)},"tags":${JSON.stringify(series.tags)}`;
    separator = ',';
    for (const name of ['t', 'v'] as const) {
      text += `,"${name}":[`;
      for (const chunk of numbers(readings[name])) {
        text += chunk;
        if (text.length < 2 ** 16) continue;
        yield text;
        text = '';
      }
      text += ']';
    }
    text += '}';
  }
  yield `${text}]}`;
}

@Controller('api/v1')
export class ReadingsController {
  constructor(private readonly db: Database) {}

  @Get('readings')
  @Header('content-type', 'application/json; charset=utf-8')
  @Route('Read series. One with no reading in the range is left out', {
    access: 'read',
    answer: z.object({
      series: z.array(z.object({ ...named, t: z.array(z.int()), v: z.array(z.number()) })),
    }),
  })
  async readings(
    @Query({ schema: readingsQuerySchema }) query: z.output<typeof readingsQuerySchema>,
  ): Promise<Readable> {
    const selected = await findSeries(this.db, selectionOf(query));
    const { from, to } = timeRange(query);
    const count = await estimateReadings(
      this.db,
      selected.map(({ id }) => id),
      from,
      to,
    );
    if (count > LIMITS.readingsPerQuery) throw new TooManyReadings(`about ${count}`);
    const ranges = selected.map((series) => ({ series, from, to }));
    const found = readRanges(this.db, ranges, LIMITS.readingsPerQuery - count);
    return Readable.from(toJson(found), { objectMode: false });
  }

  @Get('series')
  @Route('List series', {
    access: 'read',
    answer: z.object({ series: z.array(z.object({ ...named, source: tagsSchema })) }),
  })
  async series(@Query({ schema: seriesQuerySchema }) query: z.output<typeof seriesQuerySchema>) {
    const selected = await findSeries(this.db, selectionOf(query));
    return {
      series: selected.map(({ metric, tags, source }) => ({
        metric,
        tags,
        source: JSON.parse(source) as object,
      })),
    };
  }
}
