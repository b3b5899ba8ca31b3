import { expect, it } from 'vitest';
import { columnsOf } from './columns.js';

const valuesAt = (t: number[]) => columnsOf({ t, v: t.map(() => 1) } as never)[1];

it('breaks a line, and its band, where readings are missing', () => {
  const line = { t: [0, 10, 100, 110], v: [1, 2, 3, 4], min: [0, 1, 2, 3], max: [2, 3, 4, 5] };
  expect(columnsOf(line as never)).toEqual([
    [0, 10, 11, 100, 110],
    [1, 2, null, 3, 4],
    [2, 3, null, 4, 5],
    [0, 1, null, 2, 3],
  ]);
});

it.each([[[]], [[5]], [[0, 1000]], [[0, 1, 2, 3, 4, 5, 65, 125, 185]]])('leaves %j whole', (t) => {
  expect(valuesAt(t)).toHaveLength(t.length);
});
