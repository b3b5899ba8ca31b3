import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { HOUR } from '#domain';
import { type Stored, runInMemory } from '../../../../test/support/memory-runs.js';

const hourly = (v: number[], more = {}): Stored => ({
  metric: 'a',
  t: v.map((_, i) => i * HOUR),
  v,
  ...more,
});
const made = (count: number, valueAt: (i: number) => number) =>
  Array.from({ length: count }, (_, i) => valueAt(i));
const wave = (i: number) => 3 * Math.sin((2 * Math.PI * i) / 24);
const near = (values: number[], digits = 4) => values.map((value) => expect.closeTo(value, digits));

describe('smooth', () => {
  const T = [25, 26, 26, 25, 25, 26];
  const smoothed = async (fields: object, values = T) =>
    (await runInMemory({ kind: 'smooth', ...fields }, [hourly(values)])).rows.map(
      (row) => row.smoothed,
    );

  it.each([
    [{ window: 3 }, [25, 25.5, 25.6667, 25.6667, 25.3333, 25.3333]],
    [{ window: 3, align: 'centred' }, [25.5, 25.6667, 25.6667, 25.3333, 25.3333, 25.5]],
    [{ window: 2, align: 'centred' }, [25.3333, 25.75, 25.75, 25.25, 25.25, 25.6667]],
    [{ window: 3, method: 'weighted' }, [25, 25.6, 25.8333, 25.5, 25.1667, 25.5]],
    [
      { window: 3, method: 'weighted', align: 'centred' },
      [25.3333, 25.75, 25.75, 25.25, 25.25, 25.6667],
    ],
    [{ window: 99, align: 'centred' }, T.map(() => 25.5)],
    [{ method: 'exponential', alpha: 0.5 }, [25, 25.5, 25.75, 25.375, 25.1875, 25.59375]],
  ])('%j', async (fields, expected) => {
    expect(await smoothed(fields)).toEqual(near(expected));
  });

  it('forgets a huge value once it has left the window', async () => {
    expect((await smoothed({ window: 3 }, [1, 1e30, 1, 2, 3, 4])).slice(4)).toEqual([2, 3]);
  });

  it('shows no seams between the pieces of a long series', async () => {
    const values = made(200_010, (i) => i % 7);
    const shape = { window: 7, align: 'centred' };
    const all = await smoothed(shape, values);
    expect(all).toHaveLength(values.length);
    expect(new Set(all.slice(3, -3))).toEqual(new Set([3]));
  });

  it("refuses another method's setting", async () => {
    await expect(smoothed({ alpha: 0.5 })).rejects.toThrow('does not go with the method simple');
  });
});

describe('decompose', () => {
  it('recovers a trend and a season across a gap, and leaves a spike in the remainder', async () => {
    const { t, v } = hourly(made(240, (i) => 10 + i / 10 + wave(i) + (i === 50 ? 40 : 0)));
    const isKept = (_: number, i: number) => i < 100 || i > 130;
    const { rows, summary } = await runInMemory({ kind: 'decompose' }, [
      { metric: 'a', t: t.filter(isKept), v: v.filter(isKept) },
    ]);
    const hours = rows.map((row) => row.t / HOUR);
    expect(summary.fits).toMatchObject([{ seasonMs: 24 * HOUR }]);
    expect(rows.map((row) => row.trend)).toEqual(near(hours.map((i) => 10 + i / 10)));
    expect(rows.map((row) => row.season)).toEqual(near(hours.map(wave)));
    expect(rows.map((row) => row.remainder)).toEqual(near(hours.map((i) => (i === 50 ? 40 : 0))));
  });

  it('finds only a trend in a straight line', async () => {
    const line = made(50, (i) => 5 + i / 3);
    const { rows, summary } = await runInMemory({ kind: 'decompose' }, [hourly(line)]);
    expect(summary.fits).toMatchObject([{ seasonMs: null, seasonStrength: 0 }]);
    expect(rows.map((row) => row.trend)).toEqual(near(line));
  });

  it('says when the range is too short for the season given', async () => {
    await expect(
      runInMemory({ kind: 'decompose', season: '1d' }, [hourly(made(30, wave))]),
    ).rejects.toThrow('one and a half seasons');
  });
});

describe('forecast', () => {
  it('counts from the last reading before `to`, even a rejected one, but learns from none of those', async () => {
    const values = made(300, (i) => (i < 180 ? 10 + wave(i) : 500));
    const { rows, summary } = await runInMemory({ kind: 'forecast', horizon: 3, to: 200 * HOUR }, [
      hourly(values, { rejected: [{ from: 180 * HOUR, to: 300 * HOUR }] }),
    ]);
    expect(rows.map((row) => row.t / HOUR)).toEqual([200, 201, 202]);
    expect(rows.map((row) => row.v)).toEqual(near([200, 201, 202].map((i) => 10 + wave(i))));
    expect(summary.fits).toMatchObject([{ seasonMs: 24 * HOUR, readings: 180, rejected: 20 }]);
  });

  it("does not take a logger's error codes for a new level", async () => {
    const values = made(200, (i) => (i < 194 ? 10 + wave(i) : -9999));
    const { rows, summary } = await runInMemory({ kind: 'forecast', horizon: 2 }, [hourly(values)]);
    expect(rows.map((row) => row.v)).toEqual(near([200, 201].map((i) => 10 + wave(i))));
    expect(summary.fits).toMatchObject([{ readings: 200, outliers: 6 }]);
  });

  it('skips a series with too few readings, and fails when all have', async () => {
    const short = hourly([1, 2], { metric: 'b' });
    const { rows, summary } = await runInMemory({ kind: 'forecast', horizon: '2h' }, [
      hourly([7, 7, 7]),
      short,
    ]);
    expect(rows).toEqual(
      [3, 4].map((i) => ({ metric: 'a', tags: {}, t: i * HOUR, v: 7, lower: 7, upper: 7 })),
    );
    expect(summary.skipped).toMatchObject([{ metric: 'b' }]);
    await expect(runInMemory({ kind: 'forecast' }, [short])).rejects.toThrow(
      'b has too few usable readings in this range: 2',
    );
  });

  it('refuses a run with too many rows before fitting', async () => {
    const many = made(51, (i) => i).map((i) => hourly([1, 2, 3], { metric: `m${i}` }));
    await expect(runInMemory({ kind: 'forecast', horizon: 100_000 }, many)).rejects.toThrow(
      '5100000 rows',
    );
  });
});

it.each(['forecast', 'smooth', 'decompose'])(
  'gives the same %s rows for any shards and blocks',
  async (kind) => {
    const values = fc.array(fc.integer({ min: -50, max: 50 }), {
      minLength: 3,
      maxLength: 90,
      size: 'max',
    });
    await fc.assert(
      fc.asyncProperty(
        fc.array(values, { minLength: 1, maxLength: 4 }),
        fc.integer({ min: 1, max: 40 }),
        async (all, size) => {
          const stored = all.map((v, i) => hourly(v, { metric: `m${i}` }));
          expect(await runInMemory({ kind, shards: size }, stored, size)).toEqual(
            await runInMemory({ kind, shards: 1 }, stored),
          );
        },
      ),
      { numRuns: 15 },
    );
  },
);
