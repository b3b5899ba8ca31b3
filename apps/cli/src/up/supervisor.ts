import { setTimeout as sleep } from 'node:timers/promises';
import type { ProcessName } from '../data-dir.js';
import type { Child } from './child.js';
import type { Startable } from './server.js';

const FIRST_DELAY_MS = 250;
const LONGEST_DELAY_MS = 15_000;
/** A process that lasted this long was healthy, so its backoff starts over. */
const STABLE_MS = 15_000;

interface Member {
  startable: Startable;
  child: Child;
  kept?: Promise<void>;
}

/** Keeps a set of named processes running until `signal` aborts. */
export class Supervisor {
  private readonly members = new Map<ProcessName, Member>();

  constructor(
    private readonly signal: AbortSignal,
    private readonly notify: (message: string) => void,
  ) {}

  get pids(): Partial<Record<ProcessName, number>> {
    const pids = [...this.members].map(([name, { child }]) => [name, child.pid] as const);
    return { supervisor: process.pid, ...Object.fromEntries(pids) };
  }

  async start(name: ProcessName, startable: Startable): Promise<void> {
    this.signal.throwIfAborted();
    this.members.set(name, { startable, child: await startable.start() });
  }

  /** A process that has ended and not been replaced. */
  findEnded(): { name: ProcessName; child: Child } | undefined {
    const found = [...this.members].find(([, { child }]) => !child.running);
    return found && { name: found[0], child: found[1].child };
  }

  /** From now on, whatever ends is started again. */
  keepRunning(onRestart: () => void): void {
    for (const [name, member] of this.members) member.kept = this.keep(name, member, onRestart);
  }

  /** Stops those chosen, all at once. Call it after `signal` has aborted. */
  async stop(isChosen: (name: ProcessName) => boolean): Promise<void> {
    const members = [...this.members].filter(([name]) => isChosen(name));
    await Promise.all(
      members.map(async ([, member]) => {
        await member.child.stop();
        // A restart that was under way may still produce a child.
        await member.kept;
      }),
    );
  }

  private async keep(name: ProcessName, member: Member, onRestart: () => void): Promise<void> {
    let delayMs = FIRST_DELAY_MS;
    let failure: string | undefined;
    for (;;) {
      const sinceMs = Date.now();
      const reason = failure ?? (await member.child.ended);
      if (this.signal.aborted) return;
      if (Date.now() - sinceMs >= STABLE_MS) delayMs = FIRST_DELAY_MS;
      this.notify(`${reason}. Starting ${name} again in ${delayMs / 1000} s.`);

      try {
        await sleep(delayMs, undefined, { signal: this.signal });
        member.child = await member.startable.start();
        if (this.signal.aborted) return await member.child.stop();
        failure = undefined;
        onRestart();
      } catch (error) {
        failure = (error as Error).message;
      }
      delayMs = Math.min(delayMs * 2, LONGEST_DELAY_MS);
    }
  }
}
