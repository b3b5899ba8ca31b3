// A Fastify hook rather than a Nest guard: it also covers Bull Board, and runs before any body is read.
import { ForbiddenException, UnauthorizedException } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Tokens } from '#platform';
import { cookieToken } from './cookie.js';
import { needOf } from './route.js';

export const QUEUES_PATH = '/admin/queues';

export function presentedToken(request: FastifyRequest): string | undefined {
  const { headers, query, routeOptions } = request;
  const [, scheme, credentials] = /^(\w+) +(.+)$/.exec(headers.authorization ?? '') ?? [];
  const isInflux = routeOptions.config.protocol?.startsWith('influx');
  if (scheme?.toLowerCase() === 'bearer') return credentials;
  // Influx 2 clients that expect a 1.8 server send `user:password`.
  if (scheme?.toLowerCase() === 'token')
    return isInflux ? credentials.replace(/^[^:]*:/, '') : credentials;
  if (scheme?.toLowerCase() === 'basic') {
    // Browsers resend a remembered password whichever site asks, so only our own pages may use it.
    const site = headers['sec-fetch-site'];
    const isOurs = site
      ? site === 'same-origin' || site === 'none'
      : !headers.origin || headers.origin.endsWith(`//${headers.host}`);
    const isLinkToPage = headers['sec-fetch-mode'] === 'navigate' && routeOptions.method === 'GET';
    if (!isOurs && !isLinkToPage)
      throw new ForbiddenException('Another site may not use your sign-in');
    return Buffer.from(credentials, 'base64')
      .toString()
      .replace(/^[^:]*:/, '');
  }
  // Influx 1 clients can send their password only in the query.
  const { p } = query as { p?: unknown };
  return isInflux && typeof p === 'string' ? p : cookieToken(request);
}

export function checkAccess(tokens: Tokens) {
  return async (request: FastifyRequest, reply: FastifyReply): Promise<void> => {
    const { access = 'admin' } = request.routeOptions.config;
    if (access === 'public') return;

    const token = presentedToken(request);
    const caller = token === undefined ? undefined : await tokens.callerOf(token);
    if (caller) request.caller = caller;
    if (access === 'anyone') return;
    if (!caller) {
      const isPage = request.routeOptions.url?.startsWith(QUEUES_PATH);
      void reply.header('www-authenticate', `${isPage ? 'Basic' : 'Bearer'} realm="Stillwell"`);
      throw new UnauthorizedException(
        token ? 'The token is unknown or revoked' : 'Send a token as "Authorization: Bearer …"',
      );
    }
    const { scopes, accountId } = caller;
    const isAllowed = access === 'account' ? accountId !== null : scopes.includes(access);
    if (!request.is404 && !isAllowed && !scopes.includes('admin')) {
      const which = accountId === null ? 'this token' : 'your role';
      throw new ForbiddenException(`This needs ${needOf(access)}, which ${which} lacks`);
    }
  };
}
