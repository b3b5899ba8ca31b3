import { setImmediate } from 'node:timers/promises';

const BUSY_MS = 50;
let resumedAt = 0;

/** Lets leases be renewed and messages go out during long work. Cheap enough to call for each watch. */
export async function giveWay(): Promise<void> {
  if (performance.now() - resumedAt < BUSY_MS) return;
  await setImmediate();
  resumedAt = performance.now();
}
