import { Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { InputError, type Series, type TimeRange, timeRange } from '#domain';
import { Database, Pacer, Scanner, rangesOf } from '#storage';

/** Others wait their turn, which bounds memory and leaves connections for writes. */
const QUERIES_AT_ONCE = 4;

/** Gives queries their turns, and ends those whose caller has gone. */
@Injectable()
export class Queries {
  private running = 0;
  private readonly waiting: (() => void)[] = [];

  constructor(private readonly db: Database) {}

  /** The turn ends with `work`. A stream may go on scanning after it, at its reader's pace. */
  async scan<Answer>(
    reply: FastifyReply,
    series: Series[],
    range: Partial<TimeRange>,
    work: (scanner: Scanner) => Answer | Promise<Answer>,
  ): Promise<Answer> {
    const gone = new AbortController();
    reply.raw.once('close', () => gone.abort(new InputError('The caller has gone')));
    if (this.running < QUERIES_AT_ONCE) this.running++;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      gone.signal.throwIfAborted();
      const ranges = rangesOf(series, timeRange(range));
      return await work(await Scanner.open(this.db, ranges, new Pacer(gone.signal)));
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.running--;
    }
  }
}
