import fc from 'fast-check';
import { expect, it } from 'vitest';
import { LineParser } from './lines.js';

const NOW = 42;
// One parser for every case, so that what it remembers is tested too.
const parser = new LineParser();

function parse(text: string | Buffer, options = {}) {
  const { batch, errors, refused } = parser.parse(Buffer.from(text), { nowMs: NOW, ...options });
  const rows = Array.from({ length: batch.length }, (_, i) => {
    const { metric, tags } = batch.series[batch.index[i]];
    return [metric, tags, batch.t[i], batch.v[i]];
  });
  return { rows, refused, errors: errors.map(({ item, cause }) => `${item}: ${cause}`) };
}

it.each<[string, unknown[][], object?]>([
  ['m value=1', [['m', {}, NOW, 1]]],
  [
    'cpu,b=2,a=1 user=0.5,value=-3i 1700000000123456789\n',
    [
      ['cpu_user', { a: '1', b: '2' }, 1700000000123, 0.5],
      ['cpu', { a: '1', b: '2' }, 1700000000123, -3],
    ],
  ],
  [
    'cpu,b=2,a=1 value=7u,user=t 5',
    [
      ['cpu', { a: '1', b: '2' }, 0, 7],
      ['cpu_user', { a: '1', b: '2' }, 0, 1],
    ],
  ],
  ['\uFEFF# note\r\n\r\n  m  value=FALSE  3000000 \r\n', [['m', {}, 3, 0]]],
  [
    String.raw`a\ b\,c,k\=\ =v\,\ x\y f\ \==1e3`,
    [['a b,c_f =', { 'k= ': String.raw`v, x\y` }, NOW, 1000]],
  ],
  ['Wasser°,__proto__=水 value=.5', [['Wasser°', JSON.parse('{"__proto__":"水"}'), NOW, 0.5]]],
  ['m note="a, \\"b\\" c=1\nd",value=2', [['m', {}, NOW, 2]]],
  ['m value=1 -1', [['m', {}, -1, 1]]],
  ['m value=-0 -2000000', [['m', {}, -2, -0]]],
  ['m value=0.30000000000000004 2', [['m', {}, 7_200_000, 0.1 + 0.2]], { precision: 'h' }],
  ['m value=1 -86400', [['m', { db: 'x' }, -86_400_000, 1]], { precision: 's', db: 'x' }],
  [
    'm,db=own value=1 5',
    [['m', { db: 'x', exported_db: 'own' }, 5, 1]],
    { precision: 'ms', db: 'x' },
  ],
  ['', []],
])('reads %j', (text, rows, options) => {
  expect(parse(text, options)).toEqual({ rows, errors: [], refused: 0 });
});

it.each<[string | Buffer, string]>([
  ['m', 'there are no fields'],
  ['m 12', 'expected a field such as value=1, found "12"'],
  ['m value=1,', 'expected a field such as value=1, found ""'],
  [',a=b value=1', 'the measurement is missing'],
  ['m,a value=1', 'tag "a" has no value'],
  ['m,a= value=1', 'the value of tag "a" is empty'],
  ['m,a=1,a=2 value=1', 'tag "a" is given twice'],
  ['m =1', 'a field has no name'],
  ['m value=', 'field "value" is not a finite number: ""'],
  ['m a=1,b=NaN', 'field "b" is not a finite number: "NaN"'],
  ['m value=1e999', 'field "value" is not a finite number: "1e999"'],
  ['m value=1.5i', 'field "value" is not a finite number: "1.5i"'],
  ['m value=0x10', 'field "value" is not a finite number: "0x10"'],
  ['m value="text"', 'it has only string fields, and readings are numbers'],
  ['m value=1,note="open', 'the string in field "note" has no closing quote'],
  ['m value=1 1.5', 'the timestamp is not a whole number: "1.5"'],
  ['m value=1 1 2', 'the timestamp is not a whole number: "1 2"'],
  [
    `m value=1 ${'9'.repeat(22)}`,
    `timestamp "${'9'.repeat(22)}" is outside the years 1 to 9999; check the precision`,
  ],
  ['m\0 value=1', 'the metric name holds a NUL character or half a surrogate pair'],
  [Buffer.from('temp\xb0 value=1', 'latin1'), 'a name is not valid UTF-8'],
])('refuses %j and keeps the lines around it', (line, cause) => {
  const { rows, errors } = parse(
    Buffer.concat([Buffer.from('ok value=1\n'), Buffer.from(line), Buffer.from('\nok value=2')]),
  );
  expect(errors).toEqual([`2: ${cause}`]);
  expect(rows.map((row) => row[3])).toEqual([1, 2]);
});

it('counts the lines inside a string, and every refusal', () => {
  expect(parse('m s="a\nb",value=1\nbad').errors).toEqual(['3: there are no fields']);
  expect(parse('bad\n'.repeat(500))).toMatchObject({ refused: 500, errors: { length: 100 } });
  expect(() => parse('m value=1', { precision: 'days' })).toThrow('precision "days" is none of');
});

it('reads back whatever is written with the documented escapes', () => {
  const name = fc.string({
    unit: fc.constantFrom('a', 'b', 'é', '水', ' ', ',', '=', '"'),
    minLength: 1,
    maxLength: 3,
  });
  const value = fc
    .oneof(
      fc.double({ noNaN: true, noDefaultInfinity: true }),
      fc.integer().map((n) => n / 1000),
    )
    .map((v) => v + 0);
  const line = fc.tuple(
    name,
    fc.dictionary(name, name, { maxKeys: 2, noNullPrototype: true }),
    fc.dictionary(name, value, { minKeys: 1, maxKeys: 3 }),
    fc.integer({ min: -1e13, max: 1e13 }),
  );
  const escape = (text: string, special = /[ ,=]/g) => text.replace(special, '\\$&');
  fc.assert(
    fc.property(fc.array(line), (lines) => {
      const text = lines.map(([measurement, tags, fields, t]) => {
        const key = [
          escape(measurement, /[ ,]/g),
          ...Object.entries(tags).map((tag) => tag.map((part) => escape(part)).join('=')),
        ];
        return `${key.join()} ${Object.entries(fields)
          .map(([field, v]) => `${escape(field)}=${v}`)
          .join()} ${BigInt(t) * 1_000_000n + 999n}`;
      });
      const rows = lines.flatMap(([measurement, tags, fields, t]) =>
        Object.entries(fields).map(([field, v]) => [`${measurement}_${field}`, tags, t, v]),
      );
      expect(parse([...text, ...text].join('\n'))).toEqual({
        rows: [...rows, ...rows],
        errors: [],
        refused: 0,
      });
    }),
    { numRuns: 300 },
  );
});

it('answers any bytes as a parser that has seen nothing would', () => {
  const piece = fc.constantFrom(
    'm',
    'value',
    '=',
    '1',
    '-',
    '.',
    'i',
    ' ',
    ',',
    '\\',
    '"',
    '\n',
    '\r',
    '#',
    'm value=1',
    'a=b',
  );
  fc.assert(
    fc.property(fc.string({ unit: piece, maxLength: 40, size: 'max' }), (text) => {
      const fresh = new LineParser().parse(Buffer.from(text), { nowMs: NOW });
      const { rows, refused } = parse(text);
      expect([rows.map((row) => row[3]), refused]).toEqual([
        [...fresh.batch.v.subarray(0, fresh.batch.length)],
        fresh.refused,
      ]);
      expect(rows.every(([, , t, v]) => Number.isInteger(t) && Number.isFinite(v))).toBe(true);
    }),
    { numRuns: 2000 },
  );
});

it('refuses a whole request that would cost far more than its size', () => {
  const tags = Array.from({ length: 64 }, (_, i) => `t${i}=${'x'.repeat(1000)}`);
  const fields = Array.from({ length: 80_000 }, (_, i) => `f${i}=1`);
  expect(() => parse(`m,${tags.join()} ${fields.join()}`)).toThrow('over 100 MiB of names');
  expect(() => parse('bad\n'.repeat(50_001))).toThrow('The first is number 1: there are no fields');
  expect(parse('m value=1').rows).toHaveLength(1);
});
