// Records who changed what. It goes by a route's access, so a new route cannot be forgotten.
import { inspect } from 'node:util';
import type { FastifyInstance, FastifyRequest, RouteOptions } from 'fastify';
import type { Caller } from '#domain';
import type { Logger } from '#platform';
import { type Sql, closeAuditEntry, openAuditEntry } from '#storage';

const AUDITED_ACCESS = ['admin', 'operate', 'account'];
/** Analyses change no setting, and are listed as runs. */
const ANALYSES = /^\/api\/v1\/(runs|tables)\b/;
/** Any other field's value is left out, as it might be a secret. */
const SHOWN_FIELDS = new Set(
  'name role scopes type enabled dryRun metric tag tags select match source from to keep when for severity verdict comment timezone cron every'.split(
    ' ',
  ),
);
const DETAILS_LENGTH = 2000;

function isAudited({ method, url, config }: RouteOptions): boolean {
  const isChange = method !== 'GET' && method !== 'HEAD';
  return isChange && AUDITED_ACCESS.includes(config?.access ?? '') && !ANALYSES.test(url);
}

function detailsOf({ query, body }: FastifyRequest): string {
  const sent = { ...(query as object), ...(typeof body === 'object' && body) };
  const fields = Object.entries(sent).map(([name, value]): [string, unknown] => [
    name,
    SHOWN_FIELDS.has(name) ? value : '…',
  ]);
  const text = inspect(Object.fromEntries(fields), {
    depth: 4,
    breakLength: Infinity,
    compact: true,
  });
  // Without the outer braces.
  return text.slice(2, -2).slice(0, DETAILS_LENGTH).toWellFormed();
}

export function recordRequest(
  db: Sql,
  request: FastifyRequest,
  { name, accountId }: Pick<Caller, 'name' | 'accountId'>,
): Promise<number> {
  return openAuditEntry(db, {
    who: name,
    accountId,
    address: request.ip ?? 'unknown',
    // The rest of a summary explains the answer.
    action: request.routeOptions.config.summary!.split('. ')[0],
    request: `${request.method} ${request.url.split('?')[0]}`,
    details: detailsOf(request),
  });
}

/** The entry is stored before the change, so that no crash leaves a change unrecorded. */
export function auditChanges(fastify: FastifyInstance, db: Sql, log: Logger): void {
  const entries = new WeakMap<FastifyRequest, number>();
  fastify.addHook('onRoute', (route) => {
    if (!isAudited(route)) return;
    route.preHandler = async (request) => {
      entries.set(request, await recordRequest(db, request, request.caller));
    };
    route.onSend = async (request, { statusCode }, payload) => {
      const entry = entries.get(request);
      if (entry === undefined) return payload;
      const made = statusCode === 201 ? (JSON.parse(payload as string) as { id?: number }) : {};
      // The change is made, and its answer must not be lost with this.
      await closeAuditEntry(db, entry, statusCode, made.id).catch((error: unknown) =>
        log.failed('Completing an audit entry', error),
      );
      return payload;
    };
  });
}
