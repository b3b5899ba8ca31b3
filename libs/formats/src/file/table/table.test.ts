import { gzipSync } from 'node:zlib';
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
      series: [{ metric: 'a', tags: {}, readings: 1, first: t, last: t }],
      notes: ['Columns of text, left out: "label".'],
    });
  });

  it('keeps a column that starts after thousands of empty rows', async () => {
    const file = `time,a,b\n${lines(9000, (i) => `${minute(i)},1,${i === 8999 ? 2.5 : ''}`)}`;
    expect((await read(file)).readings.b).toEqual(['2024-01-07T05:59:00=2.5']);
  });

  it.each<[string, string | Uint8Array, Query, RegExp]>([
    ['an empty file', '\n', {}, /is empty/],
    ['a header alone', 'time,a\n', {}, /no readings/],
    ['only text', `time,a\n${A},x\n`, {}, /no readings.*"a"/],
    ['a binary file', gzipSync(lines(500, minute)), {}, /binary/],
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
    ['text among numbers', `t,a\n${A},1\n${B},ERR\n`, {}, /line 3, column "a": "ERR".*--missing/],
    ['text before numbers', `t,a\n${A},ERR\n${B},1\n`, {}, /"ERR" on line 2.*--missing/],
    ['text among codes', `t,status\n${A},1\n${B},ERR\n${B},1\n`, {}, /line 3, .*--missing/],
    ['an infinite number', `t,a\n${A},1\n${B},1e999\n`, {}, /"1e999" is not a number/],
    ['an ambiguous comma', `t\ta\n${A}\t1,234\n`, {}, /line 2, column "a".*--decimal/],
    ['two decimal marks', `t;a\n${A};1,5\n${B};2.5\n`, {}, /line 3, column "a".*--decimal/],
    ['unquoted decimal commas', `t,a\n${A},1,5\n`, {}, /line 2: "5" lies beyond/],
    ['an unclosed quote', `t,a\n${A},1\n${B},"2\n`, {}, /line 3: a quoted cell/],
    ['a first row with no time', `t,a\n,1\n${B},2\n`, {}, /line 2, column "t": the time is empty/],
    ['a last row with no time', `t,a,s\n${A},1,"x\ny"\nsoon,2,z\n`, {}, /line 4, .*"soon"/],
    ['an error for a time', `t,a\n${A},1\n#REF!,2\n`, {}, /line 3, .*"#REF!"/],
    [
      'hours apart from the date',
      'date,hour,a\n2024-01-31,1,2\n2024-01-31,2,3\n',
      {},
      /column "hour"/,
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
