import { Controller, Get, Param, Query } from '@nestjs/common';
import { isFaultLabel } from '#algorithms';
import {
  type ClassifyRequest,
  type ClassifyRow,
  InputError,
  type SourceStates,
  StateCollector,
  type StatesAnswer,
  type StatesQuery,
  type Stretch,
  idSchema,
  statesAnswerSchema,
  statesQuerySchema,
  timeRange,
} from '#domain';
import { Database, Pacer, getRun, readRunPages } from '#storage';
import { Route, found } from '../http/route.js';

/** About as many as a screen can tell apart. */
const MOST_STRETCHES = 500;

/** Joins a label's stretches that lie close together, so that no brief fault is dropped. */
function thinned(stretches: Stretch[]): Stretch[] {
  if (stretches.length <= MOST_STRETCHES) return stretches;
  const nearMs = (stretches.at(-1)!.to - stretches[0].from) / MOST_STRETCHES;
  const latest = new Map<string, Stretch>();
  return stretches.filter((next) => {
    const earlier = latest.get(next.label);
    if (!earlier || next.from - earlier.to >= nearMs) return latest.set(next.label, next);
    earlier.to = next.to;
    earlier.rows += next.rows;
    return false;
  });
}

const worstFirst = (a: SourceStates, b: SourceStates) =>
  b.faultRows / b.rows - a.faultRows / a.rows;

@Controller('api/v1/runs')
export class StatesController {
  constructor(private readonly db: Database) {}

  @Get(':id/states')
  @Route("A classify run's rows as each source's stretches of one label, worst source first", {
    access: 'read',
    answer: statesAnswerSchema,
  })
  async states(
    @Param('id', { schema: idSchema }) id: number,
    @Query({ schema: statesQuerySchema }) { limit, offset, ...asked }: StatesQuery,
  ): Promise<StatesAnswer> {
    const { kind, state, request } = found(await getRun(this.db, id), `run ${id}`);
    const { model, rows: hasRows } = request as ClassifyRequest;
    if (kind !== 'classify' || state !== 'done' || !hasRows)
      throw new InputError(`Run ${id} is not a finished classify run with rows`, 'conflict');
    const { from, to } = timeRange(asked);

    let total = 0;
    const worst: SourceStates[] = [];
    const collector = new StateCollector(({ tags, rows, stretches }) => {
      total++;
      const faultRows = stretches
        .filter(({ label }) => isFaultLabel(label, model !== undefined))
        .reduce((sum, stretch) => sum + stretch.rows, 0);
      worst.push({ tags, rows, faultRows, stretches: thinned(stretches) });
      if (worst.length > 2 * (offset + limit)) worst.sort(worstFirst).length = offset + limit;
    });
    const pacer = new Pacer();
    for await (const page of readRunPages(this.db, id)) {
      for (const row of JSON.parse(page) as ClassifyRow[])
        if (row.t >= from && row.t < to) collector.add(row);
      if (pacer.isDue) await pacer.rest();
    }
    collector.end();
    return { total, sources: worst.sort(worstFirst).slice(offset, offset + limit) };
  }
}
