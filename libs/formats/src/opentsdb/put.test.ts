import fc from 'fast-check';
import { expect, it } from 'vitest';
import { rowsOf } from '../../../../test/support/parsed.js';
import { PutParser } from './put.js';

const parser = new PutParser();
const good = { metric: 'm', timestamp: 1_700_000_000, value: 1, tags: { host: 'a' } };

const parse = (json: unknown) => rowsOf(parser.parse(Buffer.from(JSON.stringify(json))).parsed);

it.each([
  [{}, { t: 1_700_000_000_000, v: 1, tags: { host: 'a' } }],
  [{ timestamp: 2 ** 32 - 1 }, { t: (2 ** 32 - 1) * 1000 }],
  [{ timestamp: 2 ** 32 }, { t: 2 ** 32 }],
  [{ timestamp: '1700000000.250' }, { t: 1_700_000_000_250 }],
  [{ timestamp: -86_400 }, { t: -86_400_000 }],
  [{ timestamp: -6e11 }, { t: -6e11 }],
  [{ value: '-1.5e2' }, { v: -150 }],
  [{ tags: { core: 0 } }, { tags: { core: '0' } }],
  [{ tags: undefined }, { tags: {} }],
])('reads %j', (change, row) => {
  expect(parse({ ...good, ...change })).toEqual({
    rows: [expect.objectContaining(row)],
    errors: [],
  });
});

it.each([
  [{ metric: undefined }, 'metric is missing or not text'],
  [{ metric: '' }, 'the metric name is empty'],
  [{ timestamp: undefined }, 'timestamp is missing'],
  [
    { timestamp: 1e13 },
    'timestamp 10000000000000 is neither seconds nor milliseconds of up to 13 digits',
  ],
  [{ value: 'NaN' }, 'value is not a finite number: "NaN"'],
  [{ value: '' }, 'value is not a finite number: ""'],
  [{ value: null }, 'value is not a finite number: a JSON null'],
  [{ tags: [] }, 'tags is not a JSON object'],
  [{ tags: { host: {} } }, 'the value of tag "host" is not text'],
  [
    { tags: { host: '\ud800' } },
    'the value of tag "host" holds a NUL character or half a surrogate pair',
  ],
])('refuses %j and keeps the points around it', (change, cause) => {
  expect(parse([good, { ...good, ...change }, good])).toMatchObject({
    rows: { length: 2 },
    errors: [`2: ${cause}`],
  });
});

it('refuses a body that is not JSON or not UTF-8', () => {
  expect(() => parser.parse(Buffer.from('{"metric":'))).toThrow('not valid JSON');
  expect(() => parser.parse(Buffer.from('"\xb0"', 'latin1'))).toThrow('not valid UTF-8');
});

it('never confuses two series', () => {
  const name = fc.constantFrom('a', 'b', 'c');
  const point = fc.record({
    metric: name,
    tags: fc.dictionary(name, name, { noNullPrototype: true }),
    value: fc.integer(),
  });
  fc.assert(
    fc.property(fc.array(point), (points) => {
      const { rows } = parse(points.map((one) => ({ ...one, timestamp: 1 })));
      expect(rows).toEqual(
        points.map(({ metric, tags, value }) => ({ metric, tags, t: 1000, v: value })),
      );
    }),
  );
});

it('reads any spelling as JSON.parse does, met for the first time or again', () => {
  const number = fc.constantFrom(
    ...'0|-1.5|17e8|0.12345678901234567|1e999|01|1.|.5|-|+1|"2.50"|"+3"|"4,5"|"6 "|""|null'.split(
      '|',
    ),
  );
  const space = fc.constantFrom('', '', ' ', '\n');
  const member = (name: string, value: fc.Arbitrary<string>) =>
    fc.tuple(space, value).map(([blank, text]) => `"${name}":${blank}${text}`);
  const usual = fc.oneof({ arbitrary: fc.constantFrom('7', '8.25', '"9"'), weight: 6 }, number);
  const extra = fc.constantFrom('"value":5', '"val\\u0075e":6', '"id":[{"value":1}]');
  const point = fc
    .tuple(
      member('metric', fc.constantFrom('"a"', '"b\\"},"')),
      member('tags', fc.constantFrom('{}', '{"value":1}', '{"h":"]"}')),
      member('timestamp', usual),
      member('value', usual),
      fc.option(extra, { freq: 2 }),
    )
    .chain((all) => fc.constantFrom(all, all.toReversed()))
    .map((members) => `{${members.filter(Boolean).join()}}`);
  const body = fc
    .tuple(fc.array(point, { maxLength: 4 }), fc.option(fc.nat(300), { freq: 2 }))
    .map(([points, lost]) =>
      `[${points.join()}]`
        .split('')
        .filter((_, i) => i !== lost)
        .join(''),
    );
  const read = (text: string) => rowsOf(parser.parse(Buffer.from(text)).parsed);
  // With a member of its own, a point is left to JSON.parse.
  const unusual = (point: object) => JSON.stringify({ ...point, other: 1 });

  fc.assert(
    fc.property(body, (text) => {
      let points: object[];
      try {
        points = [JSON.parse(text)].flat();
      } catch {
        expect(() => read(text)).toThrow('not valid JSON');
        return;
      }
      const { rows, errors } = read(`[${points.map(unusual).join()}]`);
      for (let i = 0; i < 3; i++)
        expect(read(text)).toMatchObject({ rows, errors: { length: errors.length } });
    }),
    { numRuns: 600 },
  );
});
