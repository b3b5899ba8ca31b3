import {
  Controller,
  ForbiddenException,
  Options,
  Post,
  Req,
  Res,
  UnauthorizedException,
} from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { CONNECTOR_LIMITS, type Caller, MINUTE, OWN_APP, quote } from '#domain';
import { parseFaro, parseJson } from '#formats';
import { Database, type WebApp, findWebApp } from '#storage';
import { readBody } from '../http/body.js';
import { isFromDashboard } from '../http/cookie.js';
import { limitRate, networkOf } from '../http/rate-limit.js';
import { Route } from '../http/route.js';
import { Browsers } from './browsers.js';

// Without credentials, so another site's page can send neither a cookie nor an Authorization header.
const CORS = {
  'access-control-allow-origin': '*',
  'access-control-allow-methods': 'POST',
  'access-control-allow-headers':
    'content-type, content-encoding, x-api-key, x-faro-session-id, idempotency-key',
  'access-control-expose-headers': 'retry-after',
  'access-control-max-age': '7200',
};

@Controller('collect')
export class FaroController {
  constructor(
    private readonly db: Database,
    private readonly browsers: Browsers,
  ) {}

  @Options()
  @Route("Answer a browser's preflight", { access: 'public', status: 204 })
  preflight(@Res({ passthrough: true }) reply: FastifyReply): void {
    void reply.headers(CORS);
  }

  @Post()
  @Route(
    "Collect Faro's measurements. Needs a page's key as x-api-key, a sign-in, or a write token",
    {
      access: 'anyone',
      rawBody: 'application/json',
      protocol: 'faro',
      status: 202,
    },
  )
  async collect(
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<void> {
    void reply.headers(CORS);
    const app = await this.appOf(request);
    const report = parseFaro(parseJson(await readBody(request, CONNECTOR_LIMITS.messageBytes)));
    if (report.readings.length === 0) return;
    const { id, name } = app ?? { name: report.app ?? 'unnamed' };
    // One sender's allowance comes first, so that it cannot spend the whole app's.
    await limitRate(this.db, reply, [
      [`collect ${networkOf(request)} ${name}`, CONNECTOR_LIMITS.reportsPerSenderMinute, MINUTE],
      [`collect all ${name}`, CONNECTOR_LIMITS.reportsPerAppMinute, MINUTE],
    ]);
    await this.browsers.store({ id, name }, report);
  }

  /** Undefined for a write token, which may name any app, as it may write any series. */
  private async appOf(request: FastifyRequest): Promise<WebApp | undefined> {
    const { 'x-api-key': key, origin } = request.headers;
    if (typeof key === 'string') {
      const app = await findWebApp(this.db, key);
      // Tokens do not work here, so that nobody is tempted to put one in a page.
      if (!app)
        throw new UnauthorizedException(
          'x-api-key must be the key of a faro connector that is not paused',
        );
      if (app.origins && !app.origins.some((url) => new URL(url).origin === origin))
        throw new ForbiddenException(
          `This key is not for pages of ${quote(origin ?? 'no origin')}`,
        );
      return app;
    }
    const caller = request.caller as Caller | undefined;
    if (!caller) throw new UnauthorizedException("Send a faro connector's key as x-api-key");
    if (caller.accountId !== null || isFromDashboard(request)) return { name: OWN_APP };
    if (caller.scopes.includes('write') || caller.scopes.includes('admin')) return undefined;
    throw new ForbiddenException('This needs a token with the write scope');
  }
}
