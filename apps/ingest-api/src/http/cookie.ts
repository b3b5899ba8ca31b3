// The dashboard's sign-in: a token in a cookie that scripts cannot read.
import type { SerializeOptions } from '@fastify/cookie';
import { ForbiddenException } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { DASHBOARD_HEADER } from '#domain';

// Browsers share cookies between ports, and two servers on one host must not sign each other out.
const nameFor = ({ port }: FastifyRequest) => `stillwell${port ?? ''}`;

const optionsFor = ({ headers }: FastifyRequest): SerializeOptions => ({
  path: '/',
  httpOnly: true,
  sameSite: 'strict',
  // The browser knows its own scheme, whatever proxy stands between.
  secure: headers.origin?.startsWith('https:'),
});

/** Another site's page cannot add a header without a preflight, and we grant none for this one. */
export const isFromDashboard = ({ headers }: FastifyRequest) => DASHBOARD_HEADER in headers;

/** A request that changes something must also prove that the dashboard sent it. */
export function cookieToken(request: FastifyRequest): string | undefined {
  const { cookie, 'sec-fetch-site': site } = request.headers;
  const token = cookie && request.server.parseCookie(cookie)[nameFor(request)];
  if (!token) return undefined;
  const isSafe = request.method === 'GET' || request.method === 'HEAD';
  // SameSite counts other ports and subdomains as our own.
  const isOurs = !site || site === 'same-origin' || site === 'none';
  if (!isOurs || !(isSafe || isFromDashboard(request)))
    throw new ForbiddenException('Another site may not use your sign-in');
  return token;
}

export function setCookie(reply: FastifyReply, token: string, expiresAt: number): void {
  const { request } = reply;
  const options = { ...optionsFor(request), expires: new Date(expiresAt) };
  void reply.header('set-cookie', request.server.serializeCookie(nameFor(request), token, options));
}

export const clearCookie = (reply: FastifyReply) => setCookie(reply, '', 0);
