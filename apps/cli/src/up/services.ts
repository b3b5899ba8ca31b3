import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { SERVICES, type ServiceName } from '#domain/light';
import type { ProcessName } from '../data-dir.js';
import { Child, type OnLine } from './child.js';
import { parseEntry, troubleIn, withoutName } from './log.js';
import type { Startable } from './server.js';
import type { Supervisor } from './supervisor.js';

const REMINDER_MS = 30_000;
/** The private Postgres has connections for this many. */
const MOST_MAP_WORKERS = 12;

/** glibc gives each thread a heap of its own, and keeps the peak of each. */
const ALLOCATOR = { MALLOC_ARENA_MAX: '1' };

/** One process for each service, and any further map workers. */
export function serviceProcesses(mapWorkersOption?: number): [ProcessName, ServiceName][] {
  const count = mapWorkersOption ?? Number(process.env.STILLWELL_MAP_WORKERS || 1);
  if (!Number.isInteger(count) || count < 1 || count > MOST_MAP_WORKERS) {
    const setting = mapWorkersOption === undefined ? 'STILLWELL_MAP_WORKERS' : '--map-workers';
    throw new Error(`${setting} must be a whole number from 1 to ${MOST_MAP_WORKERS}.`);
  }
  const processes = SERVICES.map((name): [ProcessName, ServiceName] => [name, name]);
  for (let nth = 2; nth <= count; nth++) processes.push([`map-worker-${nth}`, 'map-worker']);
  return processes;
}

export function service(
  kind: ServiceName,
  env: NodeJS.ProcessEnv,
  onLine: OnLine,
  name: ProcessName = kind,
): Startable {
  const main = fileURLToPath(new URL(`../../../${kind}/src/main.js`, import.meta.url));
  const options = { env: { ...ALLOCATOR, ...env } };
  const spec = { name, command: process.execPath, args: [main], options, onLine };
  // A service exits when the channel closes.
  return { start: async () => new Child({ ...spec, channel: 'ipc' }) };
}

/** Waits for /readyz, however long migrations take. Throws if anything ends before that. */
export async function waitUntilReady(
  url: string,
  supervisor: Supervisor,
  notify: (message: string) => void,
  signal: AbortSignal,
): Promise<void> {
  let remindAtMs = Date.now() + REMINDER_MS;
  for (;;) {
    const obstacle = await askReadiness(url);
    const ended = supervisor.findEnded();
    if (ended) {
      const cause = withoutName(ended.name, await causeOfEnd(ended.child));
      throw new Error(`${ended.name} could not start: ${cause}`);
    }
    if (obstacle === undefined) return;

    if (Date.now() >= remindAtMs) {
      notify(`Still waiting for ${url}/readyz: ${obstacle}`);
      remindAtMs += REMINDER_MS;
    }
    await sleep(100, undefined, { signal });
  }
}

/** What stands in the way, if anything. */
async function askReadiness(url: string): Promise<string | undefined> {
  try {
    // fetch would cost the supervisor 15 MB for the rest of its life.
    const request = get(`${url}/readyz`, { agent: false, signal: AbortSignal.timeout(5000) });
    const [response] = (await once(
      request.on('error', () => {}),
      'response',
    )) as [IncomingMessage];
    const body = await text(response);
    return response.statusCode === 200 ? undefined : `${response.statusCode} ${body}`;
  } catch {
    return 'no answer';
  }
}

async function causeOfEnd({ output, ended }: Child): Promise<string> {
  // An uncaught exception ends with a stack trace and Node's version, not with its message.
  const thrown = output.stderr.findLast((line) => /^\w*Error\b/.test(line));
  const logged = output.stdout.map((line) => troubleIn(parseEntry(line) ?? {})).findLast(Boolean);
  return thrown ?? output.stderr.at(-1) ?? logged ?? (await ended);
}
