import { HttpCode, NotFoundException, applyDecorators, createParamDecorator } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import { ApiBearerAuth, ApiBody, ApiConsumes, ApiOperation, ApiResponse } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import type { z } from 'zod';
import type { Caller, Scope } from '#domain';

export interface RouteOptions {
  /**
   * A route that names none needs `admin`. `account` is for anyone signed in, and admin tokens.
   * `anyone` is as open as `public`, but is told who is calling, if that is known.
   */
  access?: Scope | 'account' | 'anyone' | 'public';
  /** The handler reads the body itself, as this media type. */
  rawBody?: string;
  /** Another system's route, with that system's error bodies and ways to send a token. */
  protocol?: 'influx1' | 'influx2' | 'opentsdb' | 'prometheus' | 'faro';
  /** In place of the usual limit on a JSON body. */
  jsonBytes?: number;
}

declare module 'fastify' {
  interface FastifyContextConfig extends RouteOptions {
    summary?: string;
  }
  interface FastifyRequest {
    /** Set on every route but the public ones. */
    caller: Caller;
  }
}

/** A handler's parameter that takes the `Caller`. */
export const Who = createParamDecorator(
  (_, context) => context.switchToHttp().getRequest<FastifyRequest>().caller,
);

export const needOf = (access: string) =>
  access === 'account' ? 'a sign-in, or the admin scope' : `the ${access} scope`;

/** Who may call a route and what it answers, for the server and the OpenAPI document alike. */
export function Route(
  summary: string,
  {
    status = 200,
    answer,
    ...options
  }: RouteOptions & { access: string; status?: number; answer?: z.ZodType },
): MethodDecorator {
  const { access, rawBody } = options;
  const isPublic = access === 'public' || access === 'anyone';
  return applyDecorators(
    RouteConfig({ ...options, summary }),
    HttpCode(status),
    ApiOperation({
      summary,
      description: isPublic ? 'Needs no token.' : `Needs ${needOf(access)}.`,
    }),
    ApiResponse({ status, description: 'Success', ...(answer && { standardSchema: answer }) }),
    ...(isPublic ? [] : [ApiBearerAuth()]),
    ...(rawBody ? [ApiConsumes(rawBody), ApiBody({ schema: {} })] : []),
  );
}

/** Answers 404 for anything falsy, such as no row or a count of 0. */
export function found<T>(value: T | undefined | null | false | 0, what: string): T {
  if (!value) throw new NotFoundException(`There is no ${what}`);
  return value;
}
