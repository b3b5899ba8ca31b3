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
