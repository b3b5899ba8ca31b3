import fc from 'fast-check';
import { expect, it } from 'vitest';
import {
  Batch,
  MAX_TIME,
  MIN_TIME,
  concatReadings,
  runRequestSchema,
  seriesKey,
  timeRange,
} from '#domain';
import { type Point, openStore } from '../../../test/support/store.js';
import { loadBlocks, snapshotAt } from './blocks/blocks.js';
import { sweepBlocks } from './blocks/generation.js';
import { mergeSmallBlocks, planMerges } from './blocks/merge.js';
import { packAll, packOnce } from './blocks/pack.js';
import { Database } from './database.js';
import { StagedImport } from './log/imports.js';
import { readLog, trimLog, vacuumLog } from './log/reader.js';
import { LogWriter } from './log/writer.js';
import { readUnpacked } from './read.js';
import { createRun, endRun } from './runs/runs.js';
import { SeriesRegistry, findSeries } from './series.js';
import { readStatus } from './status.js';

const ALL = [0, 1, 2, 3, 4, 5, 6, 7];
const STATIONS = ['a', 'b', 'ü "c"'];
const steady = (metric: string, from: number, count: number, v = (i: number) => i): Point[] =>
  Array.from({ length: count }, (_, i) => [metric, {}, from + i, v(i)]);

const time = fc.oneof(
  fc.integer({ min: -40, max: 40 }),
  fc.integer({ min: -9000, max: 9000 }),
  fc.constantFrom(MIN_TIME, MAX_TIME),
);
const value = fc.oneof(
  fc.integer({ min: -999, max: 999 }).map((n) => n / 100),
  fc.double({ noNaN: true, noDefaultInfinity: true }),
);
const station = fc.constantFrom(...STATIONS);
const scattered = fc.array(fc.tuple(station, time, value), { maxLength: 30 });
const stretch = fc
  .tuple(station, fc.integer({ min: -9000, max: 3000 }), fc.constantFrom(50, 3000, 9000), fc.nat(9))
  .map(([name, from, count, shift]) =>
    Array.from({ length: count }, (_, i) => [name, from + i, (i % 7) + shift] as const),
  );
const points = fc.oneof({ arbitrary: scattered, weight: 4 }, stretch);
const operation = fc.oneof(
  {
    arbitrary: fc.record({
      do: fc.constant('write'),
      batches: fc.array(points, { minLength: 1, maxLength: 3 }),
    }),
    weight: 4,
  },
  fc.record({
    do: fc.constantFrom('import', 'abandon'),
    batches: fc.array(points, { maxLength: 2 }),
  }),
  {
    arbitrary: fc.record({
      do: fc.constantFrom('pack', 'pack', 'merge', 'clean'),
      batches: fc.constant([]),
    }),
    weight: 4,
  },
);

it('agrees with a plain map after any writes, imports, packs and merges', async () => {
  const { db, write, place, read } = await openStore();
  let round = 0;
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(operation, station, time, time, fc.nat(20)), {
        minLength: 6,
        maxLength: 14,
      }),
      async (steps) => {
        const metric = `m${round++}`;
        const model = new Map(STATIONS.map((name) => [name, new Map<number, number>()]));
        const named = (batch: (readonly [string, number, number])[]) =>
          batch.map(([name, t, v]): Point => [metric, { station: name }, t, v]);

        for (const [{ do: action, batches }, name, a, b, history] of steps) {
          if (action === 'write') for (const batch of batches) await write(named(batch));
          if (action === 'import' || action === 'abandon') {
            const staged = await StagedImport.begin(db);
            for (const batch of batches) await staged.add(await place(named(batch)));
            if (action === 'import') await staged.publish({ overwrite: true });
            await staged.end();
          }
          if (action !== 'abandon')
            for (const [where, t, v] of batches.flat()) model.get(where)!.set(t, v);
          if (action === 'pack') await packAll(db, ALL);
          if (action === 'merge')
            for (const partition of ALL) await mergeSmallBlocks(db, partition);
          if (action === 'clean') {
            await db.query(
              `UPDATE log_cursors c SET seq = last_seq FROM log_partitions p WHERE consumer = 'alerts' AND p.partition = c.partition`,
            );
            await Promise.all([trimLog(db), sweepBlocks(db)]);
          }

          const all = [...model.get(name)!].sort(([x], [y]) => x - y);
          const [from, to] = [Math.min(a, b), Math.max(a, b) + 1];
          const inRange = all.filter(([t]) => t >= from && t < to);
          const earlier = all.filter(([t]) => t < from);
          const selection = { metric, tags: { station: name } };
          const text = (rows: number[][]) =>
            rows.map(([t, v]) => `${t}:${Object.is(v, -0) ? '-0' : v}`).join();
          expect(text(await read(selection))).toBe(text(all));
          expect(text(await read(selection, { from, to }, history))).toBe(
            text([...earlier.slice(Math.max(earlier.length - history, 0)), ...inRange]),
          );
          const viewed = await db.query<{ t: number; value: number }>(
            `SELECT t, value FROM readings WHERE metric = $1 AND tags ->> 'station' = $2 AND t >= $3 AND t < $4 ORDER BY t`,
            [metric, name, from, to],
          );
          expect(text(viewed.map(({ t, value: v }) => [t, v]))).toBe(text(inRange));
        }

        const wrong = await db.query(
          `SELECT FROM (SELECT count, first_t, lag(last_t) OVER (PARTITION BY series_id ORDER BY last_t) AS before FROM blocks WHERE died IS NULL) b
         WHERE first_t <= before OR count > 8192`,
        );
        expect(wrong).toEqual([]);
      },
    ),
    { numRuns: 60 },
  );
});

it('gives SQL exact times, before 1970 too', async () => {
  const { db, write } = await openStore();
  const times = [MIN_TIME, -1001, -1, 0, 1_700_000_000_123, MAX_TIME];
  await write(times.map((t) => ['m', {}, t, 1]));
  const rows = await db.query<{ ms: number }>(
    `SELECT (extract(epoch FROM time) * 1000)::int8 AS ms FROM readings ORDER BY time`,
  );
  expect(rows.map(({ ms }) => ms)).toEqual(times);
  const between = await db.query(
    `SELECT t FROM readings_between('1969-12-31 23:59:59.999Z', '2023-11-14 22:13:20.123Z')`,
  );
  expect(between).toEqual([{ t: -1 }, { t: 0 }]);
});

it('decodes only the series, and with readings_between only the blocks, that SQL asks for', async () => {
  const { db, write } = await openStore();
  await write([...steady('wanted', 0, 3 * 8192), ...steady('other', 0, 100)]);
  await packAll(db, ALL);
  // Decoding any of these would now raise an error.
  await db.query(
    `UPDATE blocks SET vals = '\\x09' WHERE series_id = (SELECT id FROM series WHERE metric = 'other')`,
  );
  expect(
    await db.query(
      `SELECT sum(value) FROM readings WHERE metric = 'wanted' AND time < to_timestamp(0.004)`,
    ),
  ).toEqual([{ sum: 6 }]);

  await db.query(`UPDATE blocks SET vals = '\\x09' WHERE first_t > 0`);
  expect(
    await db.query(
      `SELECT sum(value) FROM readings_between('epoch', to_timestamp(0.004)) WHERE metric = 'wanted'`,
    ),
  ).toEqual([{ sum: 6 }]);
  await expect(db.query('SELECT sum(value) FROM readings')).rejects.toThrow('unknown encoding');
});

it('numbers the commits of concurrent writers without a gap, while a packer runs', async () => {
  const { db, write, place, read } = await openStore();
  const rounds = 40;
  await write(STATIONS.map((name) => ['m', { station: name }, -1, 0]));
  const writers = [0, 1, 2].map(async (w) => {
    const writer = new LogWriter(db);
    for (let i = 0; i < rounds; i++)
      await writer.write(
        await place(STATIONS.map((name) => ['m', { station: name }, w * rounds + i, 1])),
      );
  });
  const packers = [0, 1].map(async () => {
    for (let i = 0; i < 10; i++) await packAll(db, ALL);
  });
  await Promise.all([...writers, ...packers]);
  await packAll(db, ALL);

  expect(await read({ metric: 'm' })).toHaveLength(STATIONS.length * (3 * rounds + 1));
  expect((await readStatus(db)).unpackedReadings).toBe(0);
  const [{ partition }] = await findSeries(db, {});
  const entries = await readLog(db, partition, { afterSeq: 0, readings: 1e6 });
  expect(entries.map(({ seq }) => seq)).toEqual(
    Array.from({ length: 3 * rounds + 1 }, (_, i) => i + 1),
  );
});

it('reads a long unpacked log a page at a time, with the last write winning', async () => {
  const { db, registry, read } = await openStore();
  for (const value of [1, 2, 3, 4]) {
    const batch = new Batch();
    batch.addSeries(seriesKey('m', {}));
    for (let t = value; t < 600_000; t++) batch.add(0, t, value);
    await new LogWriter(db).write({ batch, places: await registry.place(batch.series, true) });
  }
  expect((await read({}, { from: 3, to: 6 }, 5)).join(' ')).toBe('1,1 2,2 3,3 4,4 5,4');
  const [series] = await findSeries(db, {});
  expect(await readUnpacked(db, [{ series, ...timeRange() }], 1000)).toBeUndefined();
});

it('keeps log entries until every consumer has passed them', async () => {
  const { db, write } = await openStore();
  const kept = async () => (await trimLog(db), (await db.query('SELECT FROM write_log')).length);
  await write(steady('m', 0, 5));
  await packAll(db, ALL);
  expect(await kept()).toBe(1);
  await db.query(`UPDATE log_cursors SET seq = 1 WHERE consumer = 'alerts'`);
  expect(await kept()).toBe(0);
});

it('keeps replaced blocks for a run that pinned them, and no longer', async () => {
  const { db, write } = await openStore();
  await write(steady('m', 0, 3));
  await packAll(db, ALL);
  const run = await createRun(db, runRequestSchema.parse({ kind: 'rank' }), 2);
  await write(steady('m', 1, 3, () => 9));
  await packAll(db, ALL);
  await sweepBlocks(db);

  const snapshot = snapshotAt(db, run.generations);
  const [series] = await findSeries(db, {});
  const [blocks] = await snapshot.listBlocks([{ series, ...timeRange() }]);
  expect([...concatReadings(await loadBlocks(db, blocks)).v]).toEqual([0, 1, 2]);

  await endRun(db, run.id, { state: 'cancelled' });
  await sweepBlocks(db);
  expect(await db.query('SELECT FROM blocks WHERE died IS NOT NULL')).toEqual([]);
});

it('leaves blocks alone when readings are resent, and merges a trickle', async () => {
  const { db, write } = await openStore();
  const [blocks, points] = [
    () => db.query<{ born: number }>('SELECT born FROM blocks WHERE died IS NULL ORDER BY 1'),
    steady('m', 0, 16),
  ];
  for (const point of points) await write([point]).then(() => packAll(db, ALL));
  const before = await blocks();
  const [{ partition }] = await findSeries(db, {});
  await write(points);
  await packOnce(db, partition);
  expect(await blocks()).toEqual(before);
  await mergeSmallBlocks(db, partition);
  expect(await blocks()).toHaveLength(1);
});

it('rewrites a trickling reading only a logarithmic number of times', () => {
  let chain: { count: number }[] = [];
  let rewritten = 0;
  for (let i = 0; i < 4000; i++) {
    chain.push({ count: 1 });
    for (const merge of planMerges(chain)) {
      const count = merge.reduce((sum, block) => sum + block.count, 0);
      chain = [...chain.filter((block) => !merge.includes(block)), { count }];
      rewritten += count;
    }
    expect(chain.length).toBeLessThanOrEqual(12);
  }
  expect(rewritten / 4000).toBeLessThan(12);
});

it('refuses an import that would change a value, but not one that repeats itself', async () => {
  const { db, place, read, write } = await openStore();
  const load = async (...batches: Point[][]) => {
    const staged = await StagedImport.begin(db);
    for (const batch of batches) await staged.add(await place(batch));
    await staged.publish({ overwrite: false }).finally(() => staged.end());
  };
  const file = [steady('m', 0, 3), steady('m', 2, 2, () => 7)];
  await load(...file);
  await packAll(db, ALL);
  await load(...file);
  await write([['m', {}, 10, 1]]);

  await expect(load(steady('m', 8, 3, () => 5))).rejects.toThrow(
    /\(1\).* from 1 to 5.*--tag.*--overwrite/,
  );
  expect(await read()).toEqual([
    [0, 0],
    [1, 1],
    [2, 7],
    [3, 7],
    [10, 1],
  ]);
  const racing = await Promise.allSettled([
    load(steady('n', 0, 2, () => 1)),
    load(steady('n', 0, 2, () => 2)),
  ]);
  expect(racing.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
});

it('lists no series for an import that was not published', async () => {
  const { db, registry } = await openStore();
  for (const metric of ['refused', 'published']) {
    const batch = new Batch();
    batch.add(batch.addSeries(seriesKey(metric, {})), 0, 1);
    const staged = await StagedImport.begin(db);
    await staged.add({ batch, places: await registry.place(batch.series, false) });
    if (metric === 'published') await staged.publish({ overwrite: false });
    await staged.end();
  }
  expect(await findSeries(db, {})).toMatchObject([{ metric: 'published' }]);
});

it('refuses a second Influx field that would share a series', async () => {
  const { registry } = await openStore();
  const causes: string[] = [];
  const names = [undefined, 'usage', 'value'].map((field) =>
    seriesKey('cpu_usage', { host: 'a' }, field),
  );
  await registry.place([names[0]], false);
  const places = await registry.place(names, true, (i, cause) => causes.push(`${i} ${cause}`));
  expect(places.map(Boolean)).toEqual([true, true, false]);
  expect(causes).toEqual([expect.stringMatching(/^2 field "value".*field "usage"/)]);
});

it('refuses new series past the limit, and still places those that exist', async () => {
  const { db, write } = await openStore();
  await write([['old', {}, 1, 1]]);
  const causes: string[] = [];
  const place = async (...metrics: string[]) => {
    const names = metrics.map((metric) => seriesKey(metric, {}));
    const registry = new SeriesRegistry(db, [], 2);
    return (await registry.place(names, true, (_, cause) => causes.push(cause))).map(
      (one) => one?.id,
    );
  };
  expect(await place('a', 'b', 'old')).toEqual([2, undefined, 1]);
  expect(causes).toEqual([expect.stringMatching(/"b".*limit of 2.*STILLWELL_MAX_SERIES/)]);
  expect(await place('b', 'a')).toEqual([undefined, 2]);
  await db.query('INSERT INTO deleted_series SELECT id, partition FROM series WHERE id = 1');
  expect(await place('b', 'c')).toEqual([3, undefined]);
});

it('vacuums a log with many dead rows, but only while it is being written', async () => {
  const { db, write } = await openStore();
  await db.transaction(async (tx) => {
    await tx.query('ALTER TABLE write_log SET (autovacuum_enabled = false)');
    await tx.query(`INSERT INTO write_log (count, first_t, last_t, partition, series_ids, starts, times, vals)
      SELECT 0, 0, 0, 0, '', '', '', '' FROM generate_series(1, 11000)`);
    await tx.query('DELETE FROM write_log');
    await tx.query('SELECT pg_stat_force_next_flush()');
  });
  const vacuums = async () => {
    await vacuumLog(db);
    return (
      await db.query<{ n: number }>(`SELECT pg_stat_get_vacuum_count('write_log'::regclass) AS n`)
    )[0].n;
  };
  expect(await vacuums()).toBe(0);
  await write([['m', {}, 1, 1]]);
  expect([await vacuums(), await vacuums()]).toEqual([1, 1]);
});

it('migrates once when several processes start together', async () => {
  const { db, url } = await openStore();
  await db.query('DROP SCHEMA public CASCADE');
  await db.query('CREATE SCHEMA public');
  const opened = await Promise.all([1, 2, 3].map(() => Database.open(url)));
  await Promise.all(opened.map((one) => one.close()));
  expect(await db.query('SELECT FROM log_partitions')).toHaveLength(8);
});
