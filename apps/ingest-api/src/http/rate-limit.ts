import { HttpException } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import ipaddr from 'ipaddr.js';
import { SECOND, formatDuration } from '#domain';
import { type Sql, countUse } from '#storage';

export type Quota = [key: string, most: number, periodMs: number];

/** Counts the request against each quota in turn, and answers 429 at the first that is spent. */
export async function limitRate(db: Sql, reply: FastifyReply, quotas: Quota[]): Promise<void> {
  for (const quota of quotas) {
    const waitMs = await countUse(db, ...quota);
    if (waitMs === 0) continue;
    void reply.header('retry-after', Math.ceil(waitMs / SECOND));
    throw new HttpException(`Too many tries. Try again in ${formatDuration(waitMs)}.`, 429);
  }
}

/** One IPv6 customer has a whole /64. */
export function networkOf({ ip }: FastifyRequest): string {
  if (!ipaddr.isValid(ip)) return 'unknown';
  return ipaddr.process(ip).toByteArray().slice(0, 8).join('.');
}
