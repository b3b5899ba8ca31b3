import { describe, expect, it } from 'vitest';
import { A, BERLIN, UTC, lines, read, refusal, timesFile, type Query } from '../testing.js';

describe('times', () => {
  it.each<[string, string, Query?]>([
    ['2024-01-31T11:00:00+01:00', A],
    ['2024-01-31 05:00:00 -0500', A],
    ['2024-01-31T10:00:00.123456Z', `${A}.123`],
    ['20240131T100000Z', A],
    ['202401311000', A],
    ['2024/1/31 10:00', A],
    ['31.01.2024 10:00:00,5', `${A}.500`],
    ['1/31/24 10:00 AM', A],
    ['1/31/2024 12:05:00 AM', '2024-01-31T00:05:00'],
    ['1/31/2024 12:05:00 pm', '2024-01-31T12:05:00'],
    ['31-Jan-24 10:00', A],
    ['January 31, 2024, 10 AM', A],
    ['Wed, 31 Jan 2024 10:00:00 GMT', A],
    ['2024-01-30 24:00', '2024-01-31T00:00:00'],
    ['01/02/2024', '2024-02-01T00:00:00', { dateOrder: 'dmy' }],
    ['1949-07-01', '1949-07-01T04:00:00', { timezone: 'America/New_York' }],
    ['0099-01-01', '0099-01-01T00:00:00'],
    ['2024-01-31 15:30', A, { timezone: '+05:30' }],
    ['1706695200', A],
    ['1706695200.25', `${A}.250`],
    ['1706695200000', A],
    ['1706695200000999999', A],
    ['-631152000', '1950-01-01T00:00:00'],
    ['60', '1970-01-01T00:01:00', { timeUnit: 's' }],
    ['45322.4166666667', A, { timeUnit: 'excel' }],
  ])('reads %s', async (time, expected, query = {}) => {
    const { readings } = await read(timesFile([time]), { ...UTC, ...query });
    expect(readings.v).toEqual([`${expected}=1`]);
  });

  it.each<[string[], Query, RegExp]>([
    [[A], {}, /line 2, column "time": .*--timezone/],
    [[A], { timezone: 'Mars/Olympus' }, /--timezone "Mars\/Olympus"/],
    [[A, '2024-01-31T10:27:70'], UTC, /line 3, .*does not exist/],
    [[A, '2024-01-31T24:00:01'], UTC, /line 3, .*does not exist/],
    [['2024-01-31 13:00 PM'], UTC, /does not exist/],
    [['2024-02-30'], UTC, /"2024-02-30" is not a date/],
    [['2024-03-31 02:30'], BERLIN, /does not exist in Europe\/Berlin/],
    [['01/02/2024', '02/02/2024'], UTC, /line 2, .*--date-order dmy or mdy/],
    [['21/06/16', '21/06/17'], UTC, /--date-order dmy or ymd/],
    [['13/02/2024', '02/14/2024'], UTC, /line 3, .*order dmy/],
    [['2024-01-31 10:00 IST'], UTC, /unknown zone/],
    [['45322.5'], UTC, /--time-unit excel/],
    [['1706695200', '1706695201', '1706695202000'], {}, /line 4, .*--time-unit/],
    [['1706695200000', '1706695201000', '1706695202'], {}, /line 4, .*--time-unit/],
    [
      ['2024-10-27 05:00', '2024-10-27 01:00', '2024-10-27 02:30', '2024-10-27 00:00'],
      BERLIN,
      /occurs twice/,
    ],
  ])('refuses %j', async (times, query, message) => {
    expect(await refusal(timesFile(times), query)).toMatch(message);
  });

  it.each([
    ['Date-Time (PST/PDT)', '2024-07-01T07:00:00'],
    ['Date-Time (Eastern Standard Time)', '2024-07-01T05:00:00'],
    ['Date Time - GMT -0400', '2024-07-01T04:00:00'],
    ['DateTimeUTC', '2024-07-01T00:00:00'],
  ])('takes the zone from %s', async (heading, expected) => {
    expect((await read(`${heading},v\n2024-07-01 00:00,1`)).readings.v).toEqual([`${expected}=1`]);
  });

  it('settles a two-digit year from days that follow each other', async () => {
    const times = ['16 10:00', '16 22:00', '17 10:00', '18 10:00'].map((time) => `21/06/${time}`);
    expect((await read(timesFile(times), UTC)).readings.v[0]).toBe('2021-06-16T10:00:00=1');
  });

  it('settles day and month from a date far down the file', async () => {
    const { readings } = await read(
      timesFile([...Array<string>(30_000).fill('01/02/2024'), '13/02/2024']),
      UTC,
    );
    expect(readings.v[0]).toBe('2024-02-01T00:00:00=1');
  });

  it.each([
    ['01:30 02:00 02:30 02:00 02:30 03:00', '23:30 00:00 00:30 01:00 01:30 02:00'],
    ['01:00 02:00 02:00 03:00', '23:00 00:00 01:00 02:00'],
    ['01:45 02:00 02:00 02:15', '23:45 00:00 00:00 00:15'],
    ['03:00 02:30 02:00 02:30 02:00 01:30', '02:00 01:30 01:00 00:30 00:00 23:30'],
    ['02:30 02:00 02:30 02:00 01:30', '01:30 01:00 00:30 00:00 23:30'],
  ])('resolves the repeated hour in %s by row order', async (local, utc) => {
    const { readings } = await read(
      timesFile(local.split(' ').map((time) => `2024-10-27 ${time}`)),
      BERLIN,
    );
    expect(readings.v.map((reading) => reading.slice(11, 16)).join(' ')).toBe(utc);
  });

  it('resolves the repeated hour for each station apart', async () => {
    const rows = lines(6, (i) => `2024-10-27 0${i < 2 ? 1 : 2}:00,${'xy'[i % 2]},1`);
    const { readings } = await read(`time,host,a\n${rows}`, BERLIN);
    expect(new Set(readings['a{host=x}']).size).toBe(3);
    expect(readings['a{host=y}']).toEqual(readings['a{host=x}']);
  });
});
