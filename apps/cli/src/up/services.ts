import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { type ServiceName } from '#domain/light';
import { Child, type OnLine } from './child.js';
import { parseEntry, troubleIn, withoutName } from './log.js';
import type { Startable } from './server.js';
import type { Supervisor } from './supervisor.js';

const REMINDER_MS = 30_000;

export function service(name: ServiceName, env: NodeJS.ProcessEnv, onLine: OnLine): Startable {
  const main = fileURLToPath(new URL(`../../../${name}/src/main.js`, import.meta.url));
  const spec = { name, command: process.execPath, args: [main], options: { env }, onLine };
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
    const response = await fetch(`${url}/readyz`, { signal: AbortSignal.timeout(5000) });
    const body = await response.text();
    return response.status === 200 ? undefined : `${response.status} ${body}`;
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
