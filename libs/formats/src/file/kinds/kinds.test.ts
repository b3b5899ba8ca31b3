import { parquetWriteBuffer } from 'hyparquet-writer';
import { describe, expect, it } from 'vitest';
import writeWorkbook from 'write-excel-file/node';
import { A, B, UTC, read, refusal } from '../testing.js';

const tabbed = (text: string) => text.replaceAll('|', '\t');

describe('USGS RDB', () => {
  const file = tabbed(`# Data provided for site 01000001
#    TS   parameter   Description
#    7    00060       Discharge, cubic feet per second
#
agency_cd|site_no|datetime|tz_cd|7_00060|7_00060_cd
5s|15s|20d|6s|14n|10s
USGS|01000001|2023-11-05 01:30|EDT|Ice|P
USGS|01000001|2023-11-05 01:45|EDT|12|P
USGS|01000001|2023-11-05 01:45|EST|13|A:e
#
# Data provided for site 01000002
agency_cd|site_no|datetime|tz_cd
5s|15s|20d|6s
#
#    9    00010   00003    Temperature, water, degrees Celsius (Mean)
agency_cd|site_no|datetime|9_00010_00003|9_00010_00003_cd
5s|15s|20d|14n|10s
USGS|01000003|2023-11-05|4.5|A
`);

  it('reads several sites, with their zones, units and qualifiers', async () => {
    const { readings, report } = await read(file, UTC);
    expect(readings).toEqual({
      '7_00060{site_no=01000001}': ['2023-11-05T05:45:00=12', '2023-11-05T06:45:00=13'],
      '9_00010_00003{site_no=01000003}': ['2023-11-05T00:00:00=4.5'],
    });
    expect(report).toMatchObject({
      format: 'rdb',
      missing: 1,
      refused: 0,
      series: [
        { unit: 'cubic feet per second', flags: ['P', 'A:e'] },
        { unit: 'degrees Celsius', flags: ['A'] },
      ],
    });
  });

  it('reads dates, times and zones under other names', async () => {
    const levels = tabbed(
      'site_no|lev_dt|lev_tm|lev_tz_cd|lev_va\n15s|10d|5d|5s|12s\n0434|2024-01-31|02:00|PST|28.3\n',
    );
    expect((await read(levels)).readings).toEqual({ 'lev_va{site_no=0434}': [`${A}=28.3`] });
  });

  it('needs a zone for daily values', async () => {
    expect(await refusal(file)).toMatch(/line 18, .*--timezone/);
  });
});

describe('TOA5', () => {
  const header = `"TOA5","Weir","CR300","1","Std.1","CPU:weir.cr3","2","Quarter"
"TIMESTAMP","RECORD","Sap(1)","Sap_TMx"
"TS","RN","arbitrary",""
"","","Avg","TMx"
`;

  it('reads joined files, and leaves out the record number and times of maxima', async () => {
    const row = (time: string, value: string) => `"${time}",7,${value},"2024-01-31 09:59:00"\n`;
    const file =
      header + row('2024-01-31 09:45:00', '"-INF"') + row(A, '1') + header + row(B, '7999');
    const { readings, report } = await read(file, UTC);
    expect(readings).toEqual({ 'Sap(1)': [`${A}=1`, `${B}=7999`] });
    expect(report).toMatchObject({
      format: 'toa5',
      missing: 1,
      refused: 0,
      series: [{ unit: 'arbitrary' }],
    });
    expect(report.notes.join()).toContain('--missing=7999');
  });
});

describe('NDBC', () => {
  it.each([
    '#YY  MM DD hh mm WVHT SwD  STEEPNESS\n#yr  mo dy hr mn    m   -          -\n2024 01 31 10 15   MM  MM        N/A\n2024 01 31 10 00  1.5 ESE VERY_STEEP\n',
    'YY MM DD hh  WD  WVHT  TIDE\n24 01 31 09 999 99.00\n24 01 31 10 999  1.50\n',
  ])('reads %j as UTC', async (file) => {
    const { readings, report } = await read(file, { timezone: '-05:00' });
    expect(readings).toEqual({ WVHT: [`${A}=1.5`] });
    expect(report).toMatchObject({ format: 'ndbc', refused: 0 });
  });
});

describe('ARFF', () => {
  const file = (pattern: string, date: string) =>
    `% Rain\n@relation r\n@attribute 'rain mm' real\n@attribute dry real\n@attribute when date ${pattern}\n@data\n1.5,?,'${date}'\n`;

  it.each([
    ['', A, A],
    ['"dd/MM/yyyy HH:mm"', '01/02/2024 10:00', '2024-02-01T10:00:00'],
    ['"MM/dd/yy h:mm a"', '01/02/49 1:00 PM', '2049-01-02T13:00:00'],
    ['MMM-yyyy', 'Feb-1949', '1949-02-01T00:00:00'],
    ['yyyyMMddHH', '2024013110', A],
    ['yyyy', '1900', '1900-01-01T00:00:00'],
    [`"yyyy-MM-dd'T'HH:mm:ss.SSSXXX"`, '2024-01-31T11:00:00.250+01:00', `${A}.250`],
  ])('reads the pattern %s', async (pattern, date, expected) => {
    expect((await read(file(pattern, date), UTC)).readings).toEqual({
      'rain mm': [`${expected}=1.5`],
    });
  });

  it('refuses a date that does not fit, and a table with no time', async () => {
    expect(await refusal(file('yyyy-MM', 'soon'), UTC)).toMatch(/line 7: "soon" is not a date/);
    expect(
      await refusal('@relation r\n@attribute a real\n@attribute b real\n@data\n1,2\n'),
    ).toMatch(/no column of dates/);
  });
});

describe('lines', () => {
  it("reads Influx's own export, in seconds, and counts what it cannot store", async () => {
    const file = `# DDL
CREATE DATABASE water
# DML
# CONTEXT-DATABASE: water
h2o,at=mill\\ weir level=1.5,note="low",ok=t 1706695200
h2o,at=mill\\ weir level=oops 1706696100
h2o,at=mill\\ weir level=2i 1706695200
`;
    const { readings, report } = await read(file, { tag: 'k=v', skipColumns: 'h2o_ok' });
    expect(readings).toEqual({ 'h2o_level{at=mill weir, db=water, k=v}': [`${A}=1.5`, `${A}=2`] });
    expect(report).toMatchObject({
      format: 'influx',
      readings: 1,
      lines: { refused: [6], duplicated: [7] },
    });
  });

  it.each([
    ['m v=1 1706695200000000000\nm v=2\n', {}, /line 2: there is no timestamp/],
    [
      'm v=1 1706695200000000000\nm v=1 1706695201000000000\nm v=2 1706695202\n',
      {},
      /line 3: .*--time-unit ns/,
    ],
    ['m v=1 60\n', {}, /--time-unit/],
    ['m,k=a v=1 1706695200\nm,k=b v=2 1706695200\n', { tag: 'k=c' }, /would both be stored/],
  ])('refuses %j', async (file, query, message) => {
    expect(await refusal(file, query)).toMatch(message);
  });

  it.each(['', 'put '])('reads OpenTSDB text after %j', async (put) => {
    const rows = [
      'a.b 1706695200 -9999 host=x%20y',
      'a.b 1706695500 NaN host=x%20y',
      'a.b  1706696100000 2 host=x%20y',
    ];
    const { readings, report } = await read(rows.map((row) => `${put}${row}\r\n`).join(''));
    expect(readings).toEqual({ 'a.b{host=x y}': [`${A}=-9999`, `${B}=2`] });
    expect(report).toMatchObject({ format: 'opentsdb', missing: 1 });
  });
});

describe('workbooks', () => {
  const date = (value: Date | number, format = 'yyyy-mm-dd hh:mm:ss') => ({ value, format });
  const workbook = (sheets: Record<string, unknown[][]>) =>
    writeWorkbook(
      Object.entries(sheets).map(([sheet, data]) => ({ sheet, data })) as never,
    ).toBuffer();

  it('finds the sheet of readings, rounds serial dates and names the rows', async () => {
    const file = await workbook({
      About: [['Logger'], ['Started', date(45322)]],
      Data: [
        ['Date-Time (UTC)', 'Level\n(m) '],
        [date(45322.41666), 1.234],
        [date(45322.42), 'ERR'],
        [date(45322.427083), 2],
      ],
    });
    const { readings, report } = await read(file);
    expect(readings).toEqual({ 'Level (m)': ['2024-01-31T09:59:59=1.234', `${B}=2`] });
    expect(report).toMatchObject({ format: 'xlsx', lines: { refused: [3] } });
    expect(await refusal(file, { sheet: 'Date' })).toMatch(/no sheet "Date", only "About", "Data"/);
  });

  it('joins a date and a time of day, and says that a second sheet was left out', async () => {
    const rows = (value: number) => [
      ['Date', 'Time', 'a'],
      [date(45322, 'dd.mm.yyyy'), date(10 / 24, 'hh:mm'), value],
    ];
    const file = await workbook({ North: rows(1), South: rows(2) });
    const { readings, report } = await read(file, UTC);
    expect(readings).toEqual({ a: [`${A}=1`] });
    expect(report.notes.join()).toMatch(/--sheet: "South"/);
    expect((await read(file, { ...UTC, sheet: 'South' })).readings).toEqual({ a: [`${A}=2`] });
  });
});

describe('Parquet', () => {
  const file = new Uint8Array(
    parquetWriteBuffer({
      rowGroupSize: 1,
      columnData: [
        { name: 'time', data: [new Date(`${A}Z`), new Date(`${B}Z`)], type: 'TIMESTAMP' },
        { name: 'host', data: ['x', 'y'] },
        { name: 'load', data: [0.1, 1.234], type: 'DOUBLE' },
      ],
    }),
  );

  it('reads any table', async () => {
    expect((await read(file)).readings).toEqual({
      'load{host=x}': [`${A}=0.1`],
      'load{host=y}': [`${B}=1.234`],
    });
  });

  it('refuses a file that is cut short', async () => {
    expect(await refusal(file.subarray(0, -20))).toMatch(/Parquet file cannot be read/);
  });
});
