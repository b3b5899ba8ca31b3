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
import { Database, Pacer, Scanner, findFewSeries, findSeries, rangesOf } from '#storage';
import { Allowance } from '../allowance.js';
import type { Reserve } from './engine/engine.js';

/** Others wait their turn, which leaves connections for writes. */
const QUERIES_AT_ONCE = 4;
/** Memory is counted in points, of about 32 bytes. The largest query leaves room for lesser ones. */
const ROOM = QUERY_LIMITS.points + 1_000_000;
/** Up to this many need no room, so that a dashboard never waits for an export. */
const FEW_POINTS = 100_000;
export const POINTS_PER_SERIES = 40;
const STALLED_MS = 30 * SECOND;

function checkCaller(reply: FastifyReply): void {
  if (reply.raw.destroyed) throw new InputError('The caller has gone');
}

export type Find = (selection: Selection) => Promise<Series[]>;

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
  private readonly held = new Map<FastifyReply, number>();

  constructor(private readonly db: Database) {}

  /**
   * The turn ends with `work`, but what it reserves lasts until the answer is sent. Without room,
   * `work` is dropped and later begun again, so a waiting query holds nothing.
   */
  async run<Answer>(
    reply: FastifyReply,
    work: (find: Find, reserve: Reserve) => Promise<Answer>,
  ): Promise<Answer> {
    const reserve: Reserve = (points) => this.reserve(reply, points);
    const find: Find = async (selection) => {
      const few = await findFewSeries(this.db, selection, FEW_POINTS / POINTS_PER_SERIES);
      reserve(POINTS_PER_SERIES * few.total);
      return few.series ?? findSeries(this.db, selection);
    };
    for (;;) {
      let wanted: number;
      await this.turns.take(1);
      try {
        checkCaller(reply);
        return await work(find, reserve);
      } catch (error) {
        if (!(error instanceof NoRoom)) throw error;
        wanted = error.points;
      } finally {
        this.turns.giveBack(1);
      }
      // Two that each kept some room could wait for each other.
      this.release(reply);
      await this.room.take(wanted);
      this.hold(reply, wanted);
    }
  }

  /** Runs `work` on the chosen series. It reserves for its points, and this for the series. */
  scan<Answer>(
    reply: FastifyReply,
    select: Selection | ((find: Find) => Promise<Series[]>),
    range: Partial<TimeRange>,
    work: (scanner: Scanner, series: Series[], reserve: Reserve) => Promise<Answer>,
  ): Promise<Answer> {
    return this.run(reply, async (find, reserve) => {
      const series = await (typeof select === 'function' ? select(find) : find(select));
      const pacer = new Pacer(() => checkCaller(reply));
      const scanner = await Scanner.open(this.db, rangesOf(series, timeRange(range)), pacer);
      return work(scanner, series, (points) => reserve(points + POINTS_PER_SERIES * series.length));
    });
  }

  private reserve(reply: FastifyReply, points: number): void {
    const wanted = Math.min(Math.ceil(points), QUERY_LIMITS.points);
    const more = wanted - (this.held.get(reply) ?? 0);
    if (more <= FEW_POINTS) return;
    if (!this.room.tryTake(more)) throw new NoRoom(wanted);
    this.hold(reply, more);
  }

  /** A reader may pause for as long as nobody waits for its room. */
  private hold(reply: FastifyReply, points: number): void {
    const held = this.held.get(reply);
    this.held.set(reply, (held ?? 0) + points);
    if (held) return;

    const { socket } = reply.request.raw;
    let sent: number;
    const watch = setInterval(() => {
      const isStalled = reply.raw.writableNeedDrain && socket.bytesWritten === sent;
      sent = socket.bytesWritten;
      if (isStalled && this.room.isWanted) socket.destroy();
      if (socket.destroyed) end();
    }, STALLED_MS).unref();
    const end = () => {
      clearInterval(watch);
      this.release(reply);
    };
    finished(reply.raw, end);
  }

  private release(reply: FastifyReply): void {
    this.room.giveBack(this.held.get(reply) ?? 0);
    this.held.delete(reply);
  }
}
