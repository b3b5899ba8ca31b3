import fc from 'fast-check';
import { expect, it } from 'vitest';
import {
  DAY,
  HOUR,
  MINUTE,
  Summarizer,
  concatReadings,
  runRequestSchema,
  selects,
  timeRange,
} from '#domain';
import { type Point, openStore } from '../../../../test/support/store.js';
import { loadBlocks, snapshotAt } from '../blocks/blocks.js';
import { CURRENT_GENERATIONS, sweepBlocks } from '../blocks/generation.js';
import { mergeSmallBlocks } from '../blocks/merge.js';
import { packAll } from '../blocks/pack.js';
import {
  applyRetention,
  deleteReadings,
  deleteRetention,
  listRetention,
  setRetention,
} from '../deletion/index.js';
import { createRun, endRun } from '../runs/runs.js';
import { findSeries } from '../series.js';
import { Scanner, extentsOf, findNames, rangesOf, searchSeries } from './index.js';

const ALL = [0, 1, 2, 3, 4, 5, 6, 7];
const minutes = (metric: string, from: number, count: number, shift = 0, tags = {}): Point[] =>
  Array.from({ length: count }, (_, i) => [
    metric,
    tags,
    from + i * MINUTE,
    (((i * 37) % 101) - 50 + shift) / 10,
  ]);

const time = fc.integer({ min: -10_000, max: 12_000 }).map((n) => n * MINUTE);
const range = fc.oneof(
  fc.constant(timeRange()),
  fc.tuple(time, time).map(([a, b]) => ({ from: Math.min(a, b), to: Math.max(a, b) })),
);
const action = fc.oneof(
  {
    arbitrary: fc.record({
      from: time,
      count: fc.constantFrom(1, 40, 2000, 9000),
      shift: fc.nat(9),
    }),
    weight: 3,
  },
  { arbitrary: fc.constant('pack'), weight: 2 },
  fc.record({ deletes: range }),
);
const step = fc.constantFrom(MINUTE, 7 * MINUTE, HOUR, 263 * MINUTE + 1, 9 * HOUR, 30 * DAY);

it('sums up and counts as a plain map does, after any writes, packs and deletions', async () => {
  const { db, write } = await openStore();
  let round = 0;
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(action, range, step), { minLength: 4, maxLength: 8 }),
      async (turns) => {
        const metric = `m${round++}`;
        const model = new Map<number, number>();
        for (const [act, asked, width] of turns) {
          if (act === 'pack') await packAll(db, ALL);
          else if ('deletes' in act) {
            const { from, to } = act.deletes;
            const gone = [...model.keys()].filter((t) => t >= from && t < to);
            const [lost = 0] = await deleteReadings(
              db,
              await findSeries(db, { metric }),
              act.deletes,
            );
            expect(lost).toBe(gone.length);
            for (const t of gone) model.delete(t);
          } else {
            const points = minutes(metric, act.from, act.count, act.shift);
            await write(points);
            for (const [, , t, v] of points) model.set(t, v);
          }

          const ranges = rangesOf(await findSeries(db, { metric }), asked);
          expect(ranges).toHaveLength(Math.min(model.size, 1));
          if (model.size === 0) continue;
          const times = [...model.keys()].filter((t) => t >= asked.from && t < asked.to);
          times.sort((a, b) => a - b);
          const scanner = await Scanner.open(db, ranges);
          expect(await extentsOf(scanner, ranges)).toEqual([
            { count: times.length, first: times[0] ?? null, last: times.at(-1) ?? null },
          ]);

          const grid = { step: width, origin: 0, extremes: true };
          const summarizer = new Summarizer(grid);
          for await (const { readings, summaries } of scanner.pieces(ranges, { grid })) {
            summarizer.addReadings(readings);
            if (summaries) summarizer.addSummaries(summaries);
          }
          const buckets = new Map<number, number[]>();
          for (const t of times) {
            const start = Math.floor(t / width) * width;
            if (!buckets.get(start)?.push(model.get(t)!)) buckets.set(start, [model.get(t)!]);
          }
          const { t, count, sum, min, max } = summarizer.finish();
          const tenths = (n: number) => Math.round(10 * n);
          expect(
            Array.from(t, (at, i) => [at, count[i], tenths(sum[i]), min[i], max[i]]).join(' '),
          ).toBe(
            [...buckets]
              .map(([at, v]) => [
                at,
                v.length,
                tenths(v.reduce((a, b) => a + b)),
                Math.min(...v),
                Math.max(...v),
              ])
              .join(' '),
          );
        }
      },
    ),
    { numRuns: 20 },
  );
});

it('decodes no block for round buckets, and sums decimals exactly', async () => {
  const { db, write } = await openStore();
  await write(minutes('m', 0, 18_000).map(([metric, tags, t]): Point => [metric, tags, t, 0.1]));
  await packAll(db, ALL);
  const ranges = rangesOf(await findSeries(db, {}), timeRange());
  const scanner = await Scanner.open(db, ranges);
  const sums = [];
  for await (const { readings, summaries } of scanner.pieces(ranges, {
    grid: { step: HOUR, origin: 0, extremes: true },
  })) {
    expect(readings.t).toHaveLength(0);
    sums.push(...Array.from(summaries?.sum ?? []));
  }
  expect(sums).toEqual(Array.from({ length: 300 }, () => 6));
});

it('loses and repeats nothing when blocks are merged in the middle of a scan', async () => {
  const { db, write } = await openStore();
  const hosts = Array.from({ length: 120 }, (_, i) => ({ host: `h${i}` }));
  for (let part = 0; part < 5; part++) {
    await write(hosts.flatMap((tags) => minutes('m', 3 * part * MINUTE, 3, 0, tags)));
    await packAll(db, ALL);
  }
  const ranges = rangesOf(await findSeries(db, {}), timeRange());
  const times = hosts.map((): number[] => []);
  for await (const { index, readings } of (await Scanner.open(db, ranges)).pieces(ranges)) {
    if (times[0].length === 0) {
      for (const partition of ALL) await mergeSmallBlocks(db, partition);
      await sweepBlocks(db);
    }
    times[index].push(...readings.t);
  }
  expect(times).toEqual(hosts.map(() => minutes('m', 0, 15).map(([, , t]) => t)));
});

it('shows a write to a deleted series at once, though its writer remembers the id', async () => {
  const { db, write, read } = await openStore();
  await write([...minutes('m', 0, 5), ...minutes('other', 0, 1)]);
  await deleteReadings(db, await findSeries(db, { metric: 'm' }), timeRange());
  expect(await findSeries(db, {})).toMatchObject([{ metric: 'other' }]);
  expect(await db.query('SELECT metric FROM readings')).toEqual([{ metric: 'other' }]);

  await write([['m', {}, MINUTE, 7]]);
  expect(await read({ metric: 'm' })).toEqual([[MINUTE, 7]]);
  await packAll(db, ALL);
  expect(await read({ metric: 'm' })).toEqual([[MINUTE, 7]]);
  expect(await db.query('SELECT FROM deleted_series')).toEqual([]);
});

it('keeps deleted readings for a run that has pinned them, and no longer', async () => {
  const { db, write } = await openStore();
  await write(minutes('m', 0, 5));
  await packAll(db, ALL);
  const series = await findSeries(db, {});
  const run = await createRun(db, runRequestSchema.parse({ kind: 'rank' }), 1);
  const [{ generations }] = await db.query<{ generations: number[] }>(
    `UPDATE runs SET generations = ${CURRENT_GENERATIONS} RETURNING to_json(generations) AS generations`,
  );
  await deleteReadings(db, series, timeRange());
  await sweepBlocks(db);
  const snapshot = snapshotAt(db, generations);
  const [blocks] = await snapshot.listBlocks(rangesOf(series, timeRange()));
  expect(concatReadings(await loadBlocks(db, blocks)).t).toHaveLength(5);

  await endRun(db, run.id, { state: 'cancelled' });
  await sweepBlocks(db);
  expect(await db.query('SELECT FROM blocks')).toEqual([]);
});

it('keeps each metric for as long as its closest policy says, and others for ever', async () => {
  const { db, write, read } = await openStore();
  const metrics = ['river.level', 'river.debug', 'river.raw.ph', 'air'];
  const ago = (days: number) => Date.now() - days * DAY;
  await write(
    metrics.flatMap((metric) =>
      [400, 40, 4, 0].map((days): Point => [metric, {}, ago(days), days]),
    ),
  );
  expect(await applyRetention(db)).toBe(0);

  await setRetention(db, { metric: { glob: 'river.*' }, keep: '30d' });
  await setRetention(db, { metric: { glob: 'river.raw.*' }, keep: '1d' });
  await setRetention(db, { metric: 'river.level', keep: '1d' });
  await setRetention(db, { metric: 'river.level', keep: '365d' });
  await setRetention(db, { metric: 'air', keep: '1d' });
  await deleteRetention(db, (await listRetention(db)).at(-1)!.id);
  expect(await applyRetention(db)).toBe(6);
  const kept = [];
  for (const metric of metrics) kept.push((await read({ metric })).map(([, days]) => days));
  expect(kept).toEqual([[40, 4, 0], [4, 0], [0], [400, 40, 4, 0]]);
});

it('selects in SQL the same series as rules do', async () => {
  const { db, write } = await openStore();
  const text = fc.string({
    unit: fc.constantFrom(...Array.from('aÄ🌊%_\\*?\n')),
    minLength: 1,
    maxLength: 3,
  });
  const tagsOf = <T>(value: fc.Arbitrary<T>) => fc.dictionary(fc.constantFrom('x', 'y'), value);
  await write(
    fc.sample(fc.tuple(text, tagsOf(text)), 300).map(([metric, tags]) => [metric, tags, 0, 0]),
  );
  const all = await findSeries(db, {});
  const matcher = fc.oneof(text, fc.array(text, { minLength: 1 }), fc.record({ glob: text }));
  await fc.assert(
    fc.asyncProperty(
      fc.record(
        { metric: matcher, tags: tagsOf(matcher), exact: fc.boolean() },
        { requiredKeys: [] },
      ),
      async (selection) => {
        expect(await findSeries(db, selection)).toEqual(
          all.filter((one) => selects(selection, one)),
        );
      },
    ),
  );
});

it('searches for plain text in any letter case', async () => {
  const { db, write } = await openStore();
  await write([
    ['Trübung (NTU)', { ort: 'Ärmel' }, 0, 0],
    ['Trubung', { ort: 'c:\\"b' }, 0, 0],
  ]);
  const { page } = await searchSeries(db, {}, { q: 'TRÜB (n ort=är', limit: 5, offset: 0 });
  expect(page).toMatchObject([{ metric: 'Trübung (NTU)' }]);
  for (const q of ['"', 'ort=C:\\"'])
    expect((await searchSeries(db, {}, { q, limit: 5, offset: 0 })).page).toMatchObject([
      { metric: 'Trubung' },
    ]);
  expect(await findNames(db, 'metric', {}, { q: '.', limit: 5 })).toEqual({ total: 0, names: [] });
});
