import { HttpCode, NotFoundException, applyDecorators } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import { ApiBearerAuth, ApiBody, ApiConsumes, ApiOperation, ApiResponse } from '@nestjs/swagger';
import type { z } from 'zod';
import type { Scope } from '#domain';

export interface RouteOptions {
  /** A route that names none needs `admin`. */
  access?: Scope | 'public';
  /** The handler reads the body itself, as this media type. */
  rawBody?: string;
}

declare module 'fastify' {
  interface FastifyContextConfig extends RouteOptions {}
}

/** Who may call a route and what it answers, for the server and the OpenAPI document alike. */
export function Route(
  summary: string,
  {
    access,
    rawBody,
    status = 200,
    answer,
  }: RouteOptions & { access: string; status?: number; answer?: z.ZodType },
): MethodDecorator {
  const isPublic = access === 'public';
  return applyDecorators(
    RouteConfig({ access, rawBody }),
    HttpCode(status),
    ApiOperation({
      summary,
      description: isPublic ? 'Needs no token.' : `Needs the ${access} scope.`,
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
