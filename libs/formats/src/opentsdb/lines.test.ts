import fc from 'fast-check';
import { expect, it } from 'vitest';
import { rowsOf } from '../../../../test/support/parsed.js';
import { PutLineParser } from './lines.js';

const parser = new PutLineParser();
const parse = (text: string) => rowsOf(parser.parse(Buffer.from(text)));

it.each([
  ['m 1700000000 1.5 host=a', { metric: 'm', tags: { host: 'a' }, t: 1_700_000_000_000, v: 1.5 }],
  ['m 1700000000.250 1', { tags: {}, t: 1_700_000_000_250 }],
  ['m 1700000000250 -1.5e2', { t: 1_700_000_000_250, v: -150 }],
  ['m 253402300799.999 -0', { t: 253_402_300_799_999, v: -0 }],
  ['m -86400 0.30000000000000004', { t: -86_400_000, v: 0.1 + 0.2 }],
  ['\uFEFF m  1\t2  a=b  c=d=e \r\n', { metric: 'm', tags: { a: 'b', c: 'd=e' } }],
  ['# a note\n\nput 1 2 µ=°', { metric: 'put', tags: { µ: '°' } }],
  ['put air%20temp 1 2 a%3Db=100%', { metric: 'air temp', tags: { 'a=b': '100%' } }],
])('reads %j', (text, row) => {
  expect(parse(text)).toEqual({ rows: [expect.objectContaining(row)], errors: [] });
});

it.each([
  ['m', 'timestamp is missing'],
  ['m 1', 'value is missing'],
  ['m 1 host=a', 'value is not a finite number: "host=a"'],
  ['m 1 NaN', 'value is not a finite number: "NaN"'],
  ['m 17000000000000000 1', 'neither seconds nor milliseconds'],
  ['m 1 1 host', 'tag "host" has no value'],
  ['m 1 1 host=', 'tag "host" is empty'],
  ['m 1 1 a=1 a=2', 'tag "a" is given twice'],
])('refuses %j and keeps its neighbours', (line, cause) => {
  const { rows, errors } = parse(`m 1 1\n${line}\nm 3 3`);
  expect(rows.map(({ v }) => v)).toEqual([1, 3]);
  expect(errors).toEqual([expect.stringMatching(`^2: .*${cause}`)]);
});

it('hands over the commands other than put', () => {
  const commands = [];
  const lines = Buffer.from('version\r\nput m%20 1 2\nputs m 1 2\nput\n');
  const { rows, errors } = rowsOf(
    new PutLineParser('telnet').parse(lines, (line) => commands.push(line)),
  );
  expect(commands).toEqual(['version', 'puts m 1 2']);
  expect(rows).toEqual([{ metric: 'm%20', tags: {}, t: 1000, v: 2 }]);
  expect(errors).toEqual(['4: the metric name is empty']);
});

it('reads back what was written, whatever it has seen before', () => {
  const name = fc.constantFrom('a', 'ab', 'abcd', 'abcde', 'é');
  const row = fc.record({
    metric: name,
    tags: fc.dictionary(name, name, { maxKeys: 2 }),
    t: fc.integer({ min: 2 ** 32, max: 1e13 - 1 }),
    v: fc.double({ noNaN: true, noDefaultInfinity: true }).map((v) => v + 0),
  });
  fc.assert(
    fc.property(fc.array(row), (rows) => {
      const lines = rows.map(({ metric, tags, t, v }) =>
        [metric, t, v, ...Object.entries(tags).map((pair) => pair.join('='))].join(' '),
      );
      expect(parse(lines.join('\n'))).toEqual({ rows, errors: [] });
    }),
  );
});
