import { Body, Controller, Delete, Get, Param, Post, Query } from '@nestjs/common';
import { z } from 'zod';
import {
  type Caller,
  InputError,
  type Silence,
  type SilenceRequest,
  type VisitRequest,
  durationMs,
  idSchema,
  silenceRequestSchema,
  silenceSchema,
  visitRequestSchema,
} from '#domain';
import { mismatch } from '#routing';
import {
  Database,
  addSilence,
  addVisit,
  dispatching,
  endSilence,
  getAlert,
  listSilences,
  liveAlerts,
} from '#storage';
import { Route, Who, found } from '../http/route.js';

const listQuerySchema = z.strictObject({
  all: z.stringbool().default(false).describe('Ended ones too'),
});

function periodOf({
  from = Date.now(),
  to,
  for: length,
}: Pick<VisitRequest, 'from' | 'to' | 'for'>) {
  const end = length ? from + durationMs(length) : (to ?? null);
  if (end !== null && end <= from)
    throw new InputError(`${length ? 'for' : 'to'}: ends before it begins`);
  return { from, to: end };
}

@Controller('api/v1')
export class SilencesController {
  constructor(private readonly db: Database) {}

  @Post('silences')
  @Route('Hold back alerts: for a time, until they end, or at set hours', {
    access: 'operate',
    status: 201,
    answer: silenceSchema,
  })
  async create(
    @Who() { name }: Caller,
    @Body({ schema: silenceRequestSchema }) request: SilenceRequest,
  ): Promise<Silence> {
    const { match = {}, recurring = null, comment = null } = request;
    const alertIds = await this.alertsCovered(request);
    return addSilence(this.db, {
      ...periodOf(request),
      match,
      alertIds,
      recurring,
      comment,
      author: name,
    });
  }

  @Post('visits')
  @Route('Mark a site visit: a silence that also flags its readings', {
    access: 'operate',
    status: 201,
    answer: silenceSchema,
  })
  visit(
    @Who() { name }: Caller,
    @Body({ schema: visitRequestSchema }) request: VisitRequest,
  ): Promise<Silence> {
    const { from, to } = periodOf(request);
    const { tags, comment = null } = request;
    return this.db.transaction((tx) =>
      addVisit(tx, { tags, from, to: to!, comment, author: name }),
    );
  }

  @Get('silences')
  @Route('List silences and site visits, newest first', {
    access: 'read',
    answer: z.object({ silences: z.array(silenceSchema) }),
  })
  async list(@Query({ schema: listQuerySchema }) { all }: z.output<typeof listQuerySchema>) {
    return { silences: await listSilences(this.db, all) };
  }

  @Delete('silences/:id')
  @Route('End a silence or a site visit now', { access: 'operate', status: 204 })
  async end(@Param('id', { schema: idSchema }) id: number): Promise<void> {
    found(await dispatching(this.db, (tx) => endSilence(tx, id)), `silence ${id}`);
  }

  private async alertsCovered({
    alertId,
    match = {},
    untilResolved,
  }: SilenceRequest): Promise<number[] | null> {
    if (alertId !== undefined) {
      const { state } = found(await getAlert(this.db, alertId), `alert ${alertId}`);
      if (state !== 'pending' && state !== 'firing')
        throw new InputError(`Alert ${alertId} has already ended`, 'conflict');
      return [alertId];
    }
    if (!untilResolved) return null;
    const open = (await liveAlerts(this.db)).filter((placed) => !mismatch(match, placed));
    if (open.length === 0) throw new InputError('untilResolved: no open alert matches', 'conflict');
    return open.map(({ alert }) => alert.id);
  }
}
