import { describe, expect, it } from 'vitest';
import { read, refusal, type Query } from '../testing.js';

describe('SRML', () => {
  const header = '94255\t2019\t1000\t0\t1000\t0\n';
  const OREGON = { timezone: '-08:00' };

  it('reads flags, repeated codes and the end of the year', async () => {
    const file = `${header}365\t5\t99\t12\t7\t99\n365\t2400\t1.5\t11\t-2\t12\n`;
    const { readings, report } = await read(file, OREGON);
    expect(readings).toEqual({
      1000: ['2019-12-31T08:05:00=99', '2020-01-01T08:00:00=1.5'],
      '1000 (2)': ['2020-01-01T08:00:00=-2'],
    });
    expect(report).toMatchObject({
      format: 'srml',
      missing: 1,
      series: [{ flags: ['12', '11'] }, { flags: ['99', '12'] }],
    });
  });

  it('keeps standard time in summer, and follows joined files', async () => {
    const file = `${header}182\t1200\t1\t12\t0\t99\n94255\t2020\t1000\t0\n366\t1200\t2\t12\n`;
    expect((await read(file, { timezone: 'America/Los_Angeles' })).readings).toEqual({
      1000: ['2019-07-01T20:00:00=1', '2020-12-31T20:00:00=2'],
    });
  });

  it.each<[string, Query, RegExp]>([
    ['1\t1\t0\t12\t0\t12', {}, /--timezone/],
    ['366\t1\t0\t12\t0\t12', OREGON, /line 2, .*day 366/],
    ['1\t1060\t0\t12\t0\t12', OREGON, /line 2, .*10:60.* does not exist/],
    ['365\t2400\t0\t12\t0\t12\n1\t1\t0\t12\t0\t12', OREGON, /line 3: .*new year/],
    ['94249\t2019\t1000\t0', OREGON, /station 94249 follows/],
    ['1\t1\t0\t12\t0\t12', { ...OREGON, columns: '2010' }, /no column "2010", only .*"1000"/],
  ])('refuses %j', async (rows, query, message) => {
    expect(await refusal(header + rows, query)).toMatch(message);
  });
});
