import { PassThrough } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { expect, it, onTestFinished, vi } from 'vitest';
import { MINUTE, QUERY_LIMITS } from '#domain';
import { Queries } from './queries.js';

/** A request that only reserves, and so needs no database. */
function ask(queries: Queries, ...steps: number[]) {
  const raw = new PassThrough().on('error', () => {});
  const request = { raw, isAnswered: false };
  const reply = { raw, request: { raw: { socket: raw } } } as never;
  const work = async (_find, reserve) => steps.forEach((points) => reserve(points));
  void queries.run(reply, work).then(() => (request.isAnswered = true));
  return request;
}

it('has a large answer wait until the last is sent, and lets smaller ones pass', async () => {
  const queries = new Queries(undefined as never);
  const { points } = QUERY_LIMITS;
  const all = [points, points, points, points, points, 500_000, 10].map((n) => ask(queries, n));
  const answered = async () => (await setImmediate(), all.map((one) => +one.isAnswered).join(''));
  expect(await answered()).toBe('1000011');
  all[0].raw.destroy();
  expect(await answered()).toBe('1100011');
});

it('serves two that each ask for more than the other leaves', async () => {
  const queries = new Queries(undefined as never);
  const first = ask(queries, 2_000_000);
  const all = [1, 2].map(() => ask(queries, 2_000_000, QUERY_LIMITS.points));
  await setImmediate();
  first.raw.destroy();
  for (const one of all) {
    await setImmediate();
    expect(one.isAnswered).toBe(true);
    one.raw.destroy();
  }
});

it('cuts off a stalled reader only when its room is wanted', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const queries = new Queries(undefined as never);
  const stalled = ask(queries, QUERY_LIMITS.points);
  stalled.raw.write(Buffer.alloc(2 ** 20));
  await setImmediate();
  vi.advanceTimersByTime(10 * MINUTE);
  expect(stalled.raw.destroyed).toBe(false);

  const next = ask(queries, QUERY_LIMITS.points);
  await setImmediate();
  vi.advanceTimersByTime(MINUTE);
  await setImmediate();
  expect([stalled.raw.destroyed, next.isAnswered]).toEqual([true, true]);
});
