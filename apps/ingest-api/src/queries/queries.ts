import { finished } from 'node:stream';
import { Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import {
  InputError,
  QUERY_LIMITS,
  SECOND,
  type Selection,
  type Series,
  type TimeRange,
  timeRange,
} from '#domain';
import { Database, Pacer, Scanner, findSeries, rangesOf } from '#storage';
import { Allowance } from './allowance.js';
import type { Reserve } from './engine/engine.js';

/** Others wait their turn, which leaves connections for writes. */
const QUERIES_AT_ONCE = 4;
/** Memory is counted in points, of about 32 bytes. The largest query leaves room for lesser ones. */
const ROOM = QUERY_LIMITS.points + 1_000_000;
/** Up to this many need no room, so that a dashboard never waits for an export. */
const FEW_POINTS = 100_000;
const POINTS_PER_SERIES = 20;
const STALLED_MS = 30 * SECOND;

class NoRoom extends Error {
  constructor(readonly points: number) {
    super();
  }
}

/** Gives queries their turns and their memory, and ends those whose caller has gone. */
@Injectable()
export class Queries {
  private readonly turns = new Allowance(QUERIES_AT_ONCE);
  private readonly room = new Allowance(ROOM);
  private readonly holders = new Set<FastifyReply>();

  constructor(private readonly db: Database) {}

  async inTurn<Answer>(work: () => Promise<Answer>): Promise<Answer> {
    await this.turns.take(1);
    try {
      return await work();
    } finally {
      this.turns.giveBack(1);
    }
  }

  /**
   * The turn ends with `work`, but what it reserves lasts until the answer is sent. Without room,
   * `work` is dropped and later begun again, so a waiting query holds nothing.
   */
  async scan<Answer>(
    reply: FastifyReply,
    select: Selection | (() => Promise<Series[]>),
    range: Partial<TimeRange>,
    work: (scanner: Scanner, series: Series[], reserve: Reserve) => Promise<Answer>,
  ): Promise<Answer> {
    const checkCaller = () => {
      if (reply.raw.destroyed) throw new InputError('The caller has gone');
    };
    const attempt = async () => {
      checkCaller();
      const series = await (typeof select === 'function' ? select() : findSeries(this.db, select));
      const ranges = rangesOf(series, timeRange(range));
      const scanner = await Scanner.open(this.db, ranges, new Pacer(checkCaller));
      return work(scanner, series, (points) =>
        this.reserve(reply, points + POINTS_PER_SERIES * series.length),
      );
    };
    try {
      return await this.inTurn(attempt);
    } catch (error) {
      if (!(error instanceof NoRoom)) throw error;
      await this.room.take(error.points);
      this.hold(reply, error.points);
      return this.inTurn(attempt);
    }
  }

  /** A request reserves only once: two that each waited for more could wait for each other. */
  private reserve(reply: FastifyReply, wanted: number): void {
    if (wanted <= FEW_POINTS || this.holders.has(reply)) return;
    const points = Math.min(Math.ceil(wanted), QUERY_LIMITS.points);
    if (!this.room.tryTake(points)) throw new NoRoom(points);
    this.hold(reply, points);
  }

  /** A reader may pause for as long as nobody waits for its room. */
  private hold(reply: FastifyReply, points: number): void {
    const { socket } = reply.request.raw;
    let sent: number;
    const watch = setInterval(() => {
      const isStalled = reply.raw.writableNeedDrain && socket.bytesWritten === sent;
      sent = socket.bytesWritten;
      if (isStalled && this.room.isWanted) socket.destroy();
      if (socket.destroyed) release();
    }, STALLED_MS).unref();
    const release = () => {
      clearInterval(watch);
      if (this.holders.delete(reply)) this.room.giveBack(points);
    };
    this.holders.add(reply);
    finished(reply.raw, release);
  }
}
