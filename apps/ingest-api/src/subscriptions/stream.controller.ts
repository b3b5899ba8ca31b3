// https://html.spec.whatwg.org/multipage/server-sent-events.html
import { EventEmitter, once } from 'node:events';
import { Readable } from 'node:stream';
import {
  type BeforeApplicationShutdown,
  Controller,
  Get,
  Param,
  Query,
  Req,
  Res,
} from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { InputError, type News, SECOND, idSchema } from '#domain';
import { Config, Tokens } from '#platform';
import { alertmanagerBody } from '#routing';
import { Database, lastStreamed, streamedAfter } from '#storage';
import { presentedToken } from '../http/access.js';
import { Route } from '../http/route.js';
import { ownSubscription } from './ownership.js';

/** Keeps proxies from closing an idle stream, and covers a lost notification. */
const KEEP_ALIVE_MS = 5 * SECOND;

const querySchema = z.strictObject({
  after: z
    .string()
    .optional()
    .describe('As the Last-Event-ID header, which comes first. 0 gives all'),
});

@Controller('api/v1/subscriptions')
export class StreamController implements BeforeApplicationShutdown {
  private readonly wakes = new EventEmitter().setMaxListeners(0);
  private isListening = false;
  private isClosing = false;
  private wakeCount = 0;

  constructor(
    private readonly db: Database,
    private readonly tokens: Tokens,
    private readonly config: Config,
  ) {}

  beforeApplicationShutdown(): void {
    this.isClosing = true;
    this.wake();
  }

  @Get(':id/stream')
  @Route("A stream subscription's messages, as Server-Sent Events", { access: 'account' })
  async stream(
    @Param('id', { schema: idSchema }) id: number,
    @Query({ schema: querySchema }) query: z.output<typeof querySchema>,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Readable> {
    const { channel } = await ownSubscription(this.db, request.caller, id);
    if (channel.type !== 'stream')
      throw new InputError(`Subscription ${id} is for ${channel.type}, not a stream`, 'conflict');
    const given = request.headers['last-event-id'] || query.after;
    if (given !== undefined && !/^\d{1,15}$/.test(String(given)))
      throw new InputError('Last-Event-ID: must be the id of an event');
    if (!this.isListening) this.db.listen(['streams'], () => this.wake());
    this.isListening = true;

    // An id from before a restore may lie ahead of ours, and would hide every new message.
    const after = Math.min(Number(given ?? Infinity), await lastStreamed(this.db, id));
    void reply.headers({
      'content-type': 'text/event-stream',
      'cache-control': 'no-store',
      'x-accel-buffering': 'no',
    });
    return Readable.from(this.events(id, after, presentedToken(request)!), { highWaterMark: 1 });
  }

  private wake(): void {
    this.wakeCount++;
    this.wakes.emit('wake');
  }

  private async *events(
    subscriptionId: number,
    after: number,
    token: string,
  ): AsyncGenerator<string> {
    const { db, config } = this;
    // With an id, so that a client that is cut off before its first message still resumes from here.
    yield `retry: 1000\nid: ${after}\n\n`;
    while (!this.isClosing) {
      const seen = this.wakeCount;
      const caller = await this.tokens.callerOf(token);
      if (!caller || !(await ownSubscription(db, caller, subscriptionId).catch(() => undefined)))
        return;
      const messages = await streamedAfter(db, subscriptionId, after);
      for (const { id, body } of messages) {
        after = id;
        const data = alertmanagerBody(body as News, {
          subscriptionId,
          publicUrl: config.publicUrl,
        });
        yield `id: ${id}\ndata: ${JSON.stringify(data)}\n\n`;
      }
      if (messages.length > 0 || seen !== this.wakeCount) continue;
      await once(this.wakes, 'wake', { signal: AbortSignal.timeout(KEEP_ALIVE_MS) }).catch(
        () => {},
      );
      yield ':\n\n';
    }
  }
}
