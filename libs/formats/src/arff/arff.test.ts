import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readDataTable } from '../file/data-table.js';
import { type DataTable, formatArff, parseArff } from './index.js';

const HEADER = `% Hosts\n@RELATION 'my hosts'\n@attribute 'cpu %' REAL\n@Attribute state{Up, 'not up'}\n@data\n`;

describe('ARFF', () => {
  it('reads quotes, comments, missing values, other letter case, sparse rows and weights', () => {
    expect(parseArff(`${HEADER}1.5, UP % fine\r\n\n?,"not up"\n{1 'not up'}\n2,?,{3}\n`)).toEqual({
      relation: 'my hosts',
      attributes: [
        { name: 'cpu %', type: 'numeric' },
        { name: 'state', type: 'nominal', values: ['Up', 'not up'] },
      ],
      rows: [
        [1.5, 'Up'],
        [null, 'not up'],
        [0, 'not up'],
        [2, null],
      ],
    });
  });

  it.each([
    ['@relation r\n@attribute cpu\n@data', /line 2: attribute "cpu" has no type/],
    [`${HEADER}1,down`, /line 6: "down" is not a value of attribute "state"/],
    [`${HEADER}high,Up`, /line 6: "high" is not a number/],
    [`${HEADER}1`, /line 6: the row has 1 values/],
    [`${HEADER}1,'Up`, /line 6: a quote/],
    [`${HEADER}{2 1}`, /line 6: "2" is not the index/],
    ['@relation r\n@attribute a {ab,AB}\n@data\nAb', /line 4: "Ab"/],
    ['@relation r\n@attribute a numeric', /no @data/],
  ])('refuses %j', (text, message) => expect(() => parseArff(text)).toThrow(message));

  it('reads back whatever it writes', () => {
    const text = fc.oneof(fc.string({ unit: 'binary' }), fc.string(), fc.constant('?\n\\\t'));
    const number = fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0);
    fc.assert(
      fc.property(text, fc.array(fc.tuple(fc.option(number), fc.option(text))), (name, rows) => {
        const table: DataTable = {
          relation: name,
          attributes: [
            { name, type: 'numeric' },
            { name: 'b', type: 'string' },
          ],
          rows,
        };
        expect(parseArff(formatArff(table))).toEqual(table);
      }),
    );
  });
});

describe('tables without a time', () => {
  const read = (text: string) => readDataTable([Buffer.from(text)]);

  it.each([
    'cpu,state\n1.5,Up\n,?\n',
    '\uFEFFcpu;state\r\n1,5;"Up"\r\n?;\r\n\r\n',
    `${HEADER}1.5,Up\n?,?`,
  ])('reads %j', async (text) => {
    const { attributes, rows } = await read(text);
    expect(attributes.map(({ type }) => type)).toEqual(['numeric', 'nominal']);
    expect(rows).toEqual([
      [1.5, 'Up'],
      [null, null],
    ]);
  });

  it('refuses a word among numbers and a short row', async () => {
    await expect(read('a,b\n1,2\n1,3\n1,x\n')).rejects.toThrow(/line 4, column "b": "x"/);
    await expect(read('a,b\n1,2\n1\n')).rejects.toThrow(/line 3: the row has 1 cells/);
  });
});
