import { expect, it } from 'vitest';
import { DAY, HOUR } from '#domain/light';
import { labelsOf, ticksOf } from './time-axis.js';

function axis(from: string, to: string, step: number, zone: string) {
  const ticks = ticksOf({ from: Date.parse(from), to: Date.parse(to) }, step, zone);
  return labelsOf(ticks, step, zone).join(' | ').replaceAll('\n', ' ');
}

it("keeps to round hours through a zone's change of clocks, and through another's", () => {
  expect(axis('2019-03-10T06:30Z', '2019-03-10T12:30Z', 2 * HOUR, 'America/Denver')).toBe(
    '00:00 10 Mar 2019 | 03:00 | 04:00 | 06:00',
  );
  expect(axis('2019-03-09T22:00Z', '2019-03-10T07:00Z', 2 * HOUR, 'UTC')).toBe(
    '22:00 9 Mar 2019 | 00:00 10 Mar 2019 | 02:00 | 04:00 | 06:00',
  );
  expect(axis('2019-11-03T06:00Z', '2019-11-03T09:00Z', HOUR, 'America/Denver')).toBe(
    '00:00 3 Nov 2019 | 01:00 | 01:00 | 02:00',
  );
  expect(axis('2024-01-01T00:00Z', '2024-01-01T02:00Z', HOUR, 'Asia/Kolkata')).toBe(
    '06:00 1 Jan 2024 | 07:00',
  );
});

it('marks the starts of days, months and years', () => {
  expect(axis('2023-12-30T12:00Z', '2024-01-02T12:00Z', DAY, 'Europe/Oslo')).toBe(
    '31 Dec 2023 | 1 Jan 2024 | 2 Jan',
  );
  expect(axis('2023-07-15T00:00Z', '2024-05-01T00:00Z', 90 * DAY, 'America/Denver')).toBe(
    'Oct 2023 | Jan 2024 | Apr',
  );
  expect(axis('2009-06-01T00:00Z', '2021-01-01T00:00Z', 5 * 365 * DAY, 'UTC')).toBe(
    '2010 | 2015 | 2020',
  );
});
