import { Session } from 'node:inspector/promises';
import { SECOND } from '#domain/light';

const LOOK_EVERY_MS = 2 * SECOND;
const QUIET_FOR_MS = 10 * SECOND;
/** The share of a core below which a process is only polling. */
const QUIET_LOAD = 0.03;
const WORTH_BYTES = 4 * 2 ** 20;

/**
 * Gives memory back after the start, and whenever the process has grown and then gone quiet. V8
 * does so only sometimes, and a smaller young generation would slow the hot paths instead.
 */
export function restWhenIdle(release: () => Promise<void> = async () => {}): void {
  let cpu = process.cpuUsage();
  let busyAtMs = -Infinity;
  let restingBytes = 0;

  async function look(): Promise<void> {
    const { user, system } = process.cpuUsage(cpu);
    if ((user + system) / 1000 > QUIET_LOAD * LOOK_EVERY_MS) busyAtMs = performance.now();
    const isQuiet = performance.now() - busyAtMs >= QUIET_FOR_MS;
    if (!restingBytes || (isQuiet && process.memoryUsage.rss() > restingBytes + WORTH_BYTES)) {
      await release();
      await collectGarbage();
      restingBytes = process.memoryUsage.rss();
    }
    cpu = process.cpuUsage();
    setTimeout(() => void look(), LOOK_EVERY_MS).unref();
  }
  setTimeout(() => void look(), LOOK_EVERY_MS).unref();
}

/** Unlike `gc()`, this also shrinks the heap. The session is within the process, and opens no port. */
async function collectGarbage(): Promise<void> {
  const session = new Session();
  session.connect();
  await session.post('HeapProfiler.collectGarbage');
  session.disconnect();
}
