import { expect, it } from 'vitest';
import { Batch, seriesKey, timeRange } from '#domain';
import { LogWriter, Scanner, findSeries, rangesOf, readStatus } from '#storage';
import { openStore } from '../../../../../test/support/store.js';
import { runPlan } from './engine.js';

it('combines more than it may hold, from a backlog that it must pack first', async () => {
  const { db, registry } = await openStore();
  const [hosts, each] = [3, 700_000];
  const batch = new Batch(hosts * each);
  // The hosts take turns, and each reads its own time: interpolated, all three agree.
  for (let host = 0; host < hosts; host++) {
    batch.addSeries(seriesKey('m', { host: `h${host}` }));
    for (let i = 0; i < each; i++) batch.add(host, 2 * i + (host % 2), 2 * i + (host % 2));
  }
  await new LogWriter(db).write({ batch, places: await registry.place(batch.series, true) });

  const series = await findSeries(db, {});
  const scanner = await Scanner.open(db, rangesOf(series, timeRange()));
  expect((await readStatus(db)).unpackedReadings).toBe(0);
  const aggregate = { reducer: 'sum' as const, interpolates: true, groupBy: [] };
  const [{ members, points }] = await runPlan(
    scanner,
    series,
    { ...timeRange(), aggregate },
    () => {},
  );
  expect(members).toHaveLength(hosts);
  expect(points.t).toHaveLength(2 * each);
  // The last time is past the end of two of them.
  expect(points.v.findIndex((sum, t) => sum !== hosts * t)).toBe(2 * each - 1);
});
