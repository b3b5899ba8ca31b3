import { setTimeout as sleep } from 'node:timers/promises';
import type { Child, OnLine } from './child.js';

/** Something the supervisor can start, and start again in the same way after a crash. */
export interface Startable {
  start(): Promise<Child>;
}

/** A private Postgres or Redis. `start` resolves once it answers at `url`. */
export interface Server extends Startable {
  url: string;
}

export interface ServerOptions {
  /** The data directory. The server keeps its files in a directory of its own inside. */
  data: string;
  onLine: OnLine;
  /** Told of anything slow, such as an installation. */
  notify: (message: string) => void;
  /** Gives up a start that is under way. */
  signal?: AbortSignal;
}

/**
 * Tries `probe` until it succeeds (true) or the server ends (false). There is no time limit, as
 * crash recovery takes as long as it takes. Stops the server when it throws.
 */
export async function waitUntilServing(
  child: Child,
  probe: () => Promise<void>,
  signal?: AbortSignal,
): Promise<boolean> {
  while (child.running) {
    try {
      await probe();
      return true;
    } catch (error) {
      if (signal?.aborted || (child.running && isLoginRefused(error))) {
        await child.stop();
        throw error;
      }
    }
    await sleep(50);
  }
  return false;
}

/** SQLSTATE class 28, which waiting will not cure. */
function isLoginRefused(error: unknown): boolean {
  return error instanceof Error && 'code' in error && String(error.code).startsWith('28');
}

/** Servers get none of our settings, which hold secrets and may hold PG* variables. */
export function serverEnvironment(): NodeJS.ProcessEnv {
  const { PATH, LD_LIBRARY_PATH } = process.env;
  return { PATH, LD_LIBRARY_PATH, LC_ALL: 'C' };
}
