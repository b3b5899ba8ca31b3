// The benchmarks reach Stillwell only as its users do.
import { setTimeout as sleep } from 'node:timers/promises';
import { request } from 'undici';
import type { Run, Status } from '#domain';
import type { Stillwell } from '../test/support/stillwell.js';

export async function send(
  url: string,
  body?: string | Buffer,
  headers = {},
  method = body === undefined ? 'GET' : 'POST',
): Promise<string> {
  const answer = await request(url, { method, body, headers });
  const text = await answer.body.text();
  if (answer.statusCode >= 300) throw new Error(`${url} answered ${answer.statusCode}: ${text}`);
  return text;
}

export class Api {
  constructor(readonly server: Stillwell) {}

  get headers() {
    return { authorization: `Bearer ${this.server.token}` };
  }

  async call<Answer>(path: string, body?: string | Buffer, method?: string): Promise<Answer> {
    const text = await send(this.server.url + path, body, this.headers, method);
    return (text ? JSON.parse(text) : undefined) as Answer;
  }

  /** `path` is under `/api/v1`. */
  post<Answer>(path: string, body: object): Promise<Answer> {
    return this.call(`/api/v1/${path}`, JSON.stringify(body));
  }

  /** From the request to the last row. */
  async run<Row, Summary = unknown>(body: object): Promise<{ rows: Row[]; summary: Summary }> {
    const { id, state, error, summary } = await this.post<Run>('runs?wait=4m', body);
    if (state !== 'done') throw new Error(`Run ${id} is ${state}: ${error}`);
    return { rows: await this.call<Row[]>(`/api/v1/runs/${id}/rows`), summary: summary as Summary };
  }

  async packed(): Promise<void> {
    while ((await this.call<Status>('/api/v1/status')).unpackedReadings > 0) await sleep(250);
  }

  /** Waits for the automatic run that new readings bring on. */
  async ranked(sinceMs: number): Promise<void> {
    const isDone = ({ automatic, createdAt, finishedAt }: Run) =>
      automatic && createdAt >= sinceMs && finishedAt !== null;
    while (!(await this.call<{ runs: Run[] }>('/api/v1/runs?limit=5')).runs.some(isDone))
      await sleep(500);
  }
}
