// node:http rather than fetch: it starts faster, has no time limit, and hears an early refusal of an upload.
import { type IncomingMessage, request as http } from 'node:http';
import { request as https } from 'node:https';
import { Readable } from 'node:stream';
import { json, text } from 'node:stream/consumers';
import { findServer } from './data-dir.js';

export type Query = Record<string, string | number | boolean | string[] | undefined>;

interface Call {
  query?: Query;
  headers?: Record<string, string>;
  /** Text and streams go as they are, and anything else as JSON. */
  body?: unknown;
  signal?: AbortSignal;
}

function explain(status: number | undefined, body: string): string {
  let problem: { detail?: string; error?: string | { message: string } } = {};
  try {
    problem = JSON.parse(body) as typeof problem;
  } catch {
    // A proxy's error page says no more than its status.
  }
  const { detail, error } = problem;
  const message =
    detail ??
    (typeof error === 'object' ? error?.message : error) ??
    `The server answered ${status}`;
  return status === 401
    ? `${message}. Set STILLWELL_TOKEN, or give the server's --data directory.`
    : message;
}

export class Client {
  private readonly server: ReturnType<typeof findServer>;

  constructor({ data }: { data?: string }, server = findServer(data)) {
    this.server = server;
  }

  get<Answer>(path: string, query?: Query): Promise<Answer> {
    return this.call('GET', path, { query });
  }

  post<Answer>(path: string, body?: unknown, query?: Query): Promise<Answer> {
    return this.call('POST', path, { body, query });
  }

  delete(path: string): Promise<void> {
    return this.call('DELETE', path);
  }

  /** A path without a leading slash is under /api/v1. */
  async call<Answer>(method: string, path: string, call: Call = {}): Promise<Answer> {
    const answer = await this.open(method, path, call);
    return (answer.statusCode === 204 ? void answer.resume() : await json(answer)) as Answer;
  }

  /** Throws the server's own message for any answer but a success. */
  async open(
    method: string,
    path: string,
    { query = {}, headers, body, signal }: Call = {},
  ): Promise<IncomingMessage> {
    const { url: base, token } = this.server;
    if (!/^https?:\/\/./.test(base))
      throw new Error(`STILLWELL_URL must start with http:// or https://, and is ${base}`);
    const url = new URL(`${base}${path.startsWith('/') ? '' : '/api/v1/'}${path}`);
    for (const [name, values] of Object.entries(query)) {
      for (const value of [values ?? []].flat()) url.searchParams.append(name, String(value));
    }
    const request = (url.protocol === 'https:' ? https : http)(url, {
      method,
      signal,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
    });
    const answer = await new Promise<IncomingMessage>((resolve, reject) => {
      request.on('response', resolve).on('error', (error: NodeJS.ErrnoException) => {
        reject(
          new Error(
            `cannot reach ${base} (${error.code ?? error.message}). Start it with "stillwell up", or set STILLWELL_URL.`,
          ),
        );
      });
      if (body instanceof Readable)
        body.on('error', (error) => (reject(error), request.destroy())).pipe(request);
      else request.end(typeof body === 'string' ? body : JSON.stringify(body));
    });
    if (answer.statusCode! < 300) return answer;
    const message = explain(answer.statusCode, await text(answer));
    request.destroy();
    throw new Error(message);
  }
}
