import { deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { LIMITS } from '#domain';
import { A, B, UTC, lines, minute, read, refusal, type Query, type Readings } from '../testing.js';

describe('tables', () => {
  const plain = `time,°C\n${A},1.5\n${B},-2\n`;

  it.each<[string, string | Uint8Array]>([
    ['commas', plain],
    ['tabs', plain.replaceAll(',', '\t')],
    ['semicolons and decimal commas', `time;°C\n${A};1,5\n${B};-2\n`],
    ['quoted decimal commas', `time,°C\n${A},"1,5"\n${B},-2\n`],
    ['a byte-order mark and CRLF', `\uFEFF${plain.replaceAll('\n', '\r\n')}`],
    ['old Mac line ends', plain.replaceAll('\n', '\r')],
    ['UTF-16', Buffer.from(`\uFEFF${plain}`, 'utf16le')],
    ['Latin-1', Buffer.from(plain, 'latin1')],
    ['no last line end', plain.trimEnd()],
    ['a sep= line', `sep=,\n${plain}`],
    ['titles and comments', `Mill weir\nExported,2024-02-01\n\n# time, then heat\n${plain}# end\n`],
    ['a commented header', `# ${plain}`],
    ['group names above the header', `,Water\n${plain}`],
    ['a units row', `time,°C\nUTC,deg C\n${A},1.5\n${B},-2\n`],
    ['blank rows and trailing separators', `time,°C,\n\n${A},1.5,\n,,\n  \n${B},-2,\n`],
    ['spaces and quotes', `"time", "°C" \n ${A} , "1.5"\n${B}, −2\n`],
    ['the time last', `°C,time\n1.5,${A}\n-2,${B}\n`],
    ['a time column of any name', `when,°C\n${A},1.5\n${B},-2\n`],
    ["a data frame's index", `,time,°C\n0,${A},1.5\n1,${B},-2\n`],
    ['a date and a time column', 'Time,°C,Date\n10:00,1.5,31/01/2024\n10:15,-2,31/01/2024\n'],
    ['a zone column', 'time,tz,°C\n2024-01-31 05:00,EST,1.5\n2024-01-31 06:15,EDT,-2\n'],
    ['a zone in the header', '"Time, GMT-04:00",°C\n2024-01-31 06:00,1.5\n2024-01-31 06:15,-2\n'],
    ['a text column', `time,°C,remark\n${A},1.5,"wet,\ncold"\n${B},-2,7\n`],
    ['a repeated header', `time,°C\n${A},1.5\nPart 2\ntime,°C\n${B},-2\n`],
    ['a negative in brackets', plain.replace('-2', '(2)')],
    ['half a last line', `${plain}${B},"7`],
    [
      'an unquoted zone in the header',
      'Time, GMT -0400,°C\n2024-01-31 06:00,1.5\n2024-01-31 06:15,-2\n',
    ],
    ['French times', 'Date Heure;°C\n31/01/2024 10h00min00s;1,5\n31/01/2024 10h15min00s;-2\n'],
    ['Spanish times', 'Fecha;°C\n31/01/2024 10:00:00 a. m.;1,5\n31/01/2024 10:15:00 a. m.;-2\n'],
    [
      'dates that rule out the order in their header',
      'Date (MM/DD/YYYY);Time;°C\n31.01.2024;10:00;1,5\nDate (MM/DD/YYYY);Time;x;°C\n31.01.2024;10:15;;-2\n',
    ],
    ['gzip', gzipSync(plain)],
    ['row numbers', `#,time,°C\n1,${A},1.5\n2,${B},-2\n`],
    ['spaces', `time °C\n${A} 1.5\n${B} -2\n`],
    [
      'a date as midnight beside a time',
      'Date,Time,°C\n2024-01-31 00:00:00,10:00,1.5\n2024-01-31 00:00:00,10:15,-2\n',
    ],
    ['a time in parts', 'Year,Month,Day,Hour,Minute,°C\n2024,1,31,10,0,1.5\n2024,1,31,10,15,-2\n'],
    ['a day of the year and HHMM', 'Year,DOY,UTC,°C\n2024,31,1000,1.5\n2024,31,1015,-2\n'],
    [
      'a second header with another zone',
      `"Time, GMT-04:00",°C\n2024-01-31 06:00,1.5\n"Time, GMT-05:00",°C\n2024-01-31 05:15,-2\n`,
    ],
    ['a second header in another order', `time,°C\n${A},1.5\n°C,time\n-2,${B}\n`],
    ['a totals row', `${plain}Total,-0.5\n`],
  ])('reads %s', async (_, file) => {
    expect((await read(file, UTC)).readings).toEqual({ '°C': [`${A}=1.5`, `${B}=-2`] });
  });

  it.each<[string, string, Query, Readings]>([
    ['repeated names', `t,a,a\n${A},1,2`, {}, { a: [`${A}=1`], 'a (2)': [`${A}=2`] }],
    [
      '--columns and --tag',
      `t,a,b\n${A},1,2`,
      { columns: 'b', tag: 'k=v' },
      { 'b{k=v}': [`${A}=2`] },
    ],
    [
      '--columns with a comma in a name',
      `t,"Temp, °C","Temp, °F",b\n${A},1,2,3`,
      { columns: ['b', 'Temp', '°C'] },
      { 'Temp, °C': [`${A}=1`], b: [`${A}=3`] },
    ],
    ['--skip-columns', `t,a,b\n${A},1,2\n${B},x,`, { skipColumns: 'a' }, { b: [`${A}=2`] }],
    ['--missing', `t,a,b,c\n${A},ERR,7999.0,1`, { missing: ['ERR', '7999'] }, { c: [`${A}=1`] }],
    ['thousands', `t;a\n${A};1.234\n${B};1.234,5`, {}, { a: [`${A}=1234`, `${B}=1234.5`] }],
    ['--decimal', `t\ta\n${A}\t1,234`, { decimal: 'comma' }, { a: [`${A}=1.234`] }],
    ['a long table', `Series,Time,Value\np,${A},1\nq,${A},2`, {}, { p: [`${A}=1`], q: [`${A}=2`] }],
    ['--series-column', `t,what,n\n${A},p,1`, { seriesColumn: 'what' }, { p: [`${A}=1`] }],
    [
      'stations',
      `t,Station,a\n${A},07,1\n${A},08,2`,
      {},
      { 'a{station=07}': [`${A}=1`], 'a{station=08}': [`${A}=2`] },
    ],
    ['--tag-columns', `t,pond,a\n${A},x,1`, { tagColumns: 'pond' }, { 'a{pond=x}': [`${A}=1`] }],
    ['--keep-last', `t,s,a\n${A},x,1\n${A},y,2`, { keepLast: 'true' }, { a: [`${A}=1`, `${A}=2`] }],
    ['--rename', `t,Temp (S/N 1)\n${A},1`, { rename: 'Temp*=heat' }, { heat: [`${A}=1`] }],
    ['a column that starts with words', `t,a\n${A},Ice\n${B},1`, {}, { a: [`${B}=1`] }],
    [
      'daily rows with a sunrise',
      'date,Sunrise,a\n2024-01-30,07:52,1\n2024-01-31,07:51,2',
      {},
      { a: ['2024-01-30T00:00:00=1', '2024-01-31T00:00:00=2'] },
    ],
    [
      'aligned columns with spaces in names, an empty cell and a second header',
      [
        '==================================',
        '  Date     Time     Temp   DO Conc',
        '   y/m/d hh:mm:ss      C      mg/L',
        '----------------------------------',
        '24/01/31 10:00:00  23.42      8.51',
        '24/01/31 10:15:00             8.25',
        '==================================',
        '    Date     Time    pH  Sal  Temp',
        '24/01/31 10:15:00  7.10  0.5 24.00',
      ].join('\n'),
      {},
      {
        Temp: [`${A}=23.42`, `${B}=24`],
        'DO Conc': [`${A}=8.51`, `${B}=8.25`],
        pH: [`${B}=7.1`],
        Sal: [`${B}=0.5`],
      },
    ],
    [
      'names that are flush right, one space apart',
      `               Time  Temp DO Conc\n${A} 23.42    8.00`,
      {},
      { Temp: [`${A}=23.42`], 'DO Conc': [`${A}=8`] },
    ],
    [
      'hours under a zone',
      'DATE (MM/DD/YYYY),HOUR-MST,a\n1/31/2024,3,1',
      { timezone: '-07:00' },
      { a: [`${A}=1`] },
    ],
    [
      "Home Assistant's history",
      `entity_id,state,last_changed\np,1,${A}\nq,2,${B}`,
      {},
      { p: [`${A}=1`], q: [`${B}=2`] },
    ],
    [
      'no row that an unquoted thousands mark has shifted',
      `t,lux,event\n${minute(0)},1,033.5,\n${A},400,\n${B},500,`,
      {},
      { lux: [`${A}=400`, `${B}=500`] },
    ],
    [
      'fractions of a second',
      `time,Time (Fract. Sec),a\n${A},0.0,1\n${A},0.25,2`,
      {},
      { a: [`${A}=1`, `${A}.250=2`] },
    ],
    [
      "Influx's CSV",
      `#default,_result,,,,\n,result,table,_time,_value,_field\n,,0,${A},1,used`,
      {},
      { used: [`${A}=1`] },
    ],
    ['an event row', `t,a,event\n${A},1,\n${A},,Logged`, {}, { a: [`${A}=1`] }],
    [
      'a second block',
      `t,a,b\n${A},1,2\n\n,MEAN:,1.5\nt,b\n${B},3`,
      {},
      { a: [`${A}=1`], b: [`${A}=2`, `${B}=3`] },
    ],
  ])('reads %s', async (_, file, query, expected) => {
    expect((await read(file, { ...UTC, ...query })).readings).toEqual(expected);
  });

  it('reports figures and what it left out', async () => {
    const marks = ['', 'NAN', 'NULL', 'null', 'MM', '?', '#-1', '-9999', '-9999.00', '5'];
    const { report } = await read(
      `time,a,label\n${lines(10, (i) => `${minute(i)},${marks[i]},ok`)}`,
    );
    const t = Date.parse(minute(9));
    expect(report).toEqual({
      format: 'csv',
      readings: 1,
      missing: 9,
      duplicated: 0,
      refused: 0,
      lines: { missing: [2, 3, 4, 5, 6, 7, 8, 9, 10], duplicated: [], refused: [] },
      refusals: [],
      columns: [
        { name: 'time', role: 'time' },
        { name: 'a', role: 'readings' },
        { name: 'label', role: 'left out' },
      ],
      series: [{ metric: 'a', tags: {}, readings: 1, first: t, last: t, min: 5, max: 5 }],
      notes: ['Columns of text, left out: "label".'],
    });
  });

  it.each<[string, RegExp]>([
    [`${B},ERR`, /column "a": "ERR" is not a number.*--missing/],
    [`${B},1e999`, /"1e999" is not a number/],
    [`${B},1,5`, /"5" lies beyond/],
    [',1', /the time is empty/],
    ['#REF!,1', /"#REF!" is not a time/],
    ['2024-02-30 10:00,1', /not a date that exists/],
    ['2024-01-31 10:', /is not a time like/],
  ])('refuses %j alone, or the whole file if strict', async (row, message) => {
    const file = `t,a\n${A},1\n${row}\n${A},2\n${B},3\n`;
    const { report, readings } = await read(file, UTC);
    expect(readings).toEqual({ a: [`${A}=1`, `${A}=2`, `${B}=3`] });
    expect(report).toMatchObject({
      readings: 2,
      refused: 1,
      duplicated: 1,
      lines: { refused: [3], duplicated: [4] },
    });
    expect(report.refusals[0]).toMatch(message);
    expect(await refusal(file, { ...UTC, strict: 'true' })).toMatch(/^line 3/);
  });

  it.each([
    [`t,Level [m]\n${A},1`, 'm'],
    [`t,"Temp, °F (LGR S/N: 1)"\n${A},1`, '°F'],
    [`t,Flow (l/s)\n${A},1`, 'l/s'],
    [`t,Flow (raw)\n${A},1`, undefined],
    [`t,Pump A\n${A},1`, undefined],
    [`t,Flow\n,[cfs]\n${A},1`, 'cfs'],
    [`t,Heat\n${A},1 °C`, '°C'],
    [`t,name,value,unit\n${A},rain,1,mm`, 'mm'],
  ])('finds the unit in %j', async (file, unit) => {
    expect((await read(file, UTC)).report.series.map((one) => [one.unit, one.max])).toEqual([
      [unit, 1],
    ]);
  });

  it('keeps quality flags as ranges, newest row first too', async () => {
    const rows = ['P', 'P', '', 'P', 'e'].map((flag, i) => `${minute(i)},${i},${flag}`);
    const [t0, t1, , t3, t4] = rows.map((_, i) => Date.parse(minute(i)));
    for (const ordered of [rows, rows.toReversed()]) {
      const { facts } = await read(`time,a,a_flag\n${ordered.join('\n')}`);
      expect(facts).toHaveLength(1);
      expect(facts[0].flags?.sort((a, b) => a.from - b.from)).toEqual([
        { from: t0, to: t1 + 1, flag: 'P' },
        { from: t3, to: t3 + 1, flag: 'P' },
        { from: t4, to: t4 + 1, flag: 'e' },
      ]);
    }
  });

  it('keeps a column that starts after thousands of empty rows', async () => {
    const file = `time,a,b\n${lines(9000, (i) => `${minute(i)},1,${i === 8999 ? 2.5 : ''}`)}`;
    expect((await read(file)).readings.b).toEqual(['2024-01-07T05:59:00=2.5']);
  });

  it.each<[string, string | Uint8Array, Query, RegExp]>([
    ['an empty file', '\n', {}, /is empty/],
    ['a header alone', 'time,a\n', {}, /no readings/],
    ['only text', `time,a\n${A},x\n`, {}, /no readings.*"a"/],
    ['a binary file', deflateSync(lines(500, minute)), {}, /binary/],
    ['a gzip file cut short', gzipSync(plain).subarray(0, -9), {}, /cut short/],
    ['a line without end', 'x'.repeat(5 * LIMITS.lineBytes), {}, /line 1 is longer/],
    [
      'a long line',
      `t,a\n${lines(9000, (i) => `${minute(i)},1`)}${'x'.repeat(LIMITS.lineBytes + 1)}\n`,
      {},
      /line 9002 is longer/,
    ],
    ['no header', `${A},1\n${B},2\n`, {}, /line 1: .*no header/],
    ['no time column', 'step,a\n1,2\n2,3\n', {}, /"step", "a".*--time-columns/],
    ['an unknown column', `t,a\n${A},1\n`, { columns: 'b' }, /no column "b", only "t", "a"/],
    ['an ambiguous comma', `t\ta\n${A}\t1,234\n`, {}, /line 2, column "a".*--decimal/],
    ['two decimal marks', `t;a\n${A};1,5\n${B};2.5\n`, {}, /line 3, column "a".*--decimal/],
    ['unquoted decimal commas', `t,a\n${A},1,5\n`, {}, /line 2: "5" lies beyond/],
    ['an unclosed quote', `t,a\n${A},1\n${B},"2\n${B},3\n`, {}, /line 3: a quoted cell/],
    [
      'many rows with no time',
      `t,a\n${lines(200, (i) => `${i % 5 ? minute(i) : ''},1`)}`,
      {},
      /line 2, .*40 of 200 rows/,
    ],
    [
      'a time of day that could be hours or minutes',
      'date,time,a\n2024-01-31,1,2\n2024-01-31,2,3\n',
      {},
      /column "time"/,
    ],
    [
      'a change of unit',
      `t,name,value,unit\n${A},a,1,°C\n${B},a,1,°F\n`,
      {},
      /line 3: .*"°C" to "°F"/,
    ],
    [
      'two columns renamed alike',
      `t,a1,a2\n${A},1,2\n`,
      { rename: 'a*=a' },
      /"a1" and "a2" would both/,
    ],
    [
      'two sources at one time',
      `t,pond,a\n${A},x,1\n${A},y,2\n`,
      {},
      /line 3: .*--tag-columns "pond"/,
    ],
    ['two sources by number', `t,well_id,a\n${A},1,1\n${A},2,2\n`, {}, /--tag-columns "well_id"/],
    ['two sources despite --columns', `t,pond,a\n${A},x,1\n${A},y,2\n`, { columns: 'a' }, /"pond"/],
    ['two sources under one --tag', `t,host,a\n${A},x,1\n${A},y,2\n`, { tag: 'host=z' }, /"host"/],
    [
      'a second source far down',
      `t,pond,a\n${lines(9001, (i) => `${minute(i % 9000)},${i < 9000 ? 'x' : 'y'},1`)}`,
      {},
      /line 9002: .*"pond"/,
    ],
    ['an unknown encoding', `t,a\n${A},1\n`, { encoding: 'morse' }, /--encoding "morse"/],
  ])('refuses %s', async (_, file, query, message) => {
    expect(await refusal(file, { ...UTC, ...query })).toMatch(message);
  });
});
