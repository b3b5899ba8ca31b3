// What a running Stillwell says of itself.
import type { Connector, Status } from '#domain';
import { messageOf } from '#domain/light';
import { Client } from '../client.js';
import { plural } from '../output.js';
import { type Finding, found, problem, warning } from './finding.js';

const PATIENCE_MS = 10_000;

export async function checkServer(
  server: { url: string; token: string | undefined },
  log: string,
): Promise<Finding[]> {
  const client = new Client({}, server);
  const ask = <Answer>(path: string) =>
    client
      .call<Answer>('GET', path, { signal: AbortSignal.timeout(PATIENCE_MS) })
      .catch((error: unknown) => new Error(messageOf(error)));

  if ((await ask('/healthz')) instanceof Error) {
    const fix = `Start it, correct STILLWELL_URL, or read ${log}.`;
    return [problem(`Stillwell does not answer at ${server.url}`, fix)];
  }
  const ready = await ask('/readyz');
  if (ready instanceof Error) return [problem(ready.message, `Read ${log} for the cause.`)];
  const status = await ask<Status>('status');
  if (status instanceof Error)
    return [problem(status.message, 'Use a token that may read, or "stillwell login".')];

  // Not every token may see connectors.
  const listed = await ask<{ connectors: Connector[] }>('connectors');
  const connectors = listed instanceof Error ? [] : listed.connectors;
  return found(
    [
      status.failedDeliveries > 0 &&
        warning(
          `${plural(status.failedDeliveries, 'message')} could not be delivered`,
          'See why with "stillwell deliveries --state failed".',
        ),
      ...connectors.map(
        ({ id, name, type, paused, status: { connected, lastError } }) =>
          type !== 'faro' &&
          !paused &&
          !connected &&
          warning(
            `the connector ${name} is not connected${lastError ? `: ${lastError}` : ''}`,
            `Check its broker against "stillwell connectors show ${id}".`,
          ),
      ),
    ],
    `${server.url} is ready`,
  );
}
