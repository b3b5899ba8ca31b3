import { setTimeout as sleep } from 'node:timers/promises';
import type { Status } from '#domain';
import { withPostgres } from '../../apps/cli/src/up/probes.js';
import type { Stillwell } from './stillwell.js';

const PATIENCE_MS = 50_000;

/** Resolves with the first truthy answer. An error counts as "not yet", and is shown on giving up. */
export async function until<T>(
  what: string,
  ask: () => T | Promise<T>,
): Promise<Exclude<T, false | null | undefined>> {
  const deadline = Date.now() + PATIENCE_MS;
  let cause: unknown;
  while (Date.now() < deadline) {
    try {
      const answer = await ask();
      if (answer) return answer as never;
    } catch (error) {
      cause = error;
    }
    await sleep(100);
  }
  throw new Error(`Gave up waiting for ${what}`, { cause });
}

interface Options {
  /** Text and bytes go as they are, and anything else as JSON. */
  body?: unknown;
  headers?: Record<string, string>;
  /** The admin token by default. */
  token?: string | null;
}

/** A running Stillwell as its users reach it. A path without a leading slash is under /api/v1. */
export class Api {
  constructor(readonly server: Stillwell) {}

  /** Any answer. JSON is parsed. */
  async send(
    method: string,
    path: string,
    { body, headers, token = this.server.token }: Options = {},
  ) {
    const isRaw = body === undefined || typeof body === 'string' || body instanceof Buffer;
    const response = await fetch(this.server.url + (path[0] === '/' ? path : `/api/v1/${path}`), {
      method,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body: isRaw ? body : JSON.stringify(body),
      redirect: 'manual',
    });
    const text = await response.text();
    const isJson = text !== '' && response.headers.get('content-type')?.includes('json');
    return {
      status: response.status,
      headers: response.headers,
      body: isJson ? JSON.parse(text) : text,
    };
  }

  /** The body of a success. Anything else throws. */
  async call(method: string, path: string, body?: unknown) {
    const answer = await this.send(method, path, { body });
    if (answer.status < 300) return answer.body;
    throw new Error(`${method} ${path}: ${answer.status} ${JSON.stringify(answer.body)}`);
  }

  get(path: string) {
    return this.call('GET', path);
  }

  post(path: string, body?: unknown) {
    return this.call('POST', path, body);
  }

  /** The stored readings of a metric's only series. */
  async readings(metric: string): Promise<{ t: number[]; v: number[] } | undefined> {
    const [series] = (await this.get(`readings?metric=${encodeURIComponent(metric)}`)).series;
    return series && { t: series.t, v: series.v };
  }

  /** The rows of a run that must succeed. */
  async rows(request: object) {
    const run = await this.post('runs?wait=50s', request);
    return this.get(`runs/${run.id}/rows`);
  }

  /** Waits until these counts are zero together. */
  async drain(...backlogs: (keyof Status)[]): Promise<void> {
    await until(`no ${backlogs.join(' or ')}`, async () => {
      const status = await this.get('status');
      return backlogs.every((name) => status[name] === 0);
    });
  }

  /** Once this resolves, the readings written so far have caused every message that they will. */
  settle(): Promise<void> {
    return this.drain('unevaluatedReadings', 'pendingDeliveries');
  }

  async sql(text: string, values?: unknown[]) {
    return (await withPostgres(this.server.databaseUrl, (db) => db.query(text, values))).rows;
  }
}
