import { expect, it } from 'vitest';
import { Batch } from './batch.js';
import { decodePage, encodePage } from './copies.js';
import { seriesKey } from './series.js';

function pageOf(index: number, t: number, v: number): Buffer {
  const batch = new Batch();
  batch.addSeries(seriesKey('heat', { room: 'Küche\n2' }));
  batch.add(index, t, v);
  return Buffer.concat(encodePage({ after: null, lastId: '7', unmapped: 0 }, batch));
}

it.each([0, 3])('reads back a page that lies %i bytes into its memory', (shift) => {
  const body = Buffer.concat([Buffer.alloc(shift), pageOf(0, -1, 0.1)]).subarray(shift);
  const [page, { series, t, v }] = decodePage(body);
  expect(page).toMatchObject({ after: null, lastId: '7', overwrite: false });
  expect([series[0].tags, ...t, ...v]).toEqual([{ room: 'Küche\n2' }, -1, 0.1]);
});

it.each([
  ['is empty', Buffer.alloc(0)],
  ['is cut short', pageOf(0, 1, 1).subarray(0, -1)],
  ['lacks a series', pageOf(1, 1, 1)],
  ['has half a millisecond', pageOf(0, 0.5, 1)],
  ['has NaN', pageOf(0, 1, NaN)],
])('refuses a page that %s', (_, body) => {
  expect(() => decodePage(body)).toThrow(/not a page of readings/);
});
