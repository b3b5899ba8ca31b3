import { Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { InputError, type Selection, type Series, type TimeRange, timeRange } from '#domain';
import { Database, Pacer, Scanner, findSeries, rangesOf } from '#storage';

/** Others wait their turn, which bounds memory and leaves connections for writes. */
const QUERIES_AT_ONCE = 4;

/** Gives queries their turns, and ends those whose caller has gone. */
@Injectable()
export class Queries {
  private running = 0;
  private readonly waiting: (() => void)[] = [];

  constructor(private readonly db: Database) {}

  /**
   * Series are looked up only in the turn, so a waiting query holds nothing. The turn ends with
   * `work`; a stream may go on scanning after it, at its reader's pace.
   */
  async scan<Answer>(
    reply: FastifyReply,
    select: Selection | (() => Promise<Series[]>),
    range: Partial<TimeRange>,
    work: (scanner: Scanner, series: Series[]) => Answer | Promise<Answer>,
  ): Promise<Answer> {
    const checkCaller = () => {
      if (reply.raw.destroyed) throw new InputError('The caller has gone');
    };
    if (this.running < QUERIES_AT_ONCE) this.running++;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      checkCaller();
      const series = await (typeof select === 'function' ? select() : findSeries(this.db, select));
      const scanner = await Scanner.open(
        this.db,
        rangesOf(series, timeRange(range)),
        new Pacer(checkCaller),
      );
      return await work(scanner, series);
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.running--;
    }
  }
}
