import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type AlertFilter, type PlacedAlert, HOUR } from '#domain';
import { plumeOf, routesFrom } from './downstream.js';
import { filingOf, keyFinder } from './filing.js';
import { distanceKm } from './geography.js';
import { decideGroup } from './group.js';
import { html } from './html.js';
import { mismatch, sourceName } from './matching.js';
import { bringUpToDate } from './resending.js';
import { weeklyEnd } from './weekly.js';
import { headline } from './wording.js';

function placed(fields: object = {}, location = null): PlacedAlert {
  const alert = {
    id: 1,
    rule: 'r',
    metric: 'turbidity',
    tags: { station: 'a' },
    condition: 'above 25',
    verdict: 'event',
    severity: 'warning',
    state: 'firing',
    acknowledged: null,
    ...fields,
  };
  return { alert, source: sourceName(alert.tags), location } as never;
}

describe('filing', () => {
  const word = fc.string({ unit: fc.constantFrom('a', 'b', '🌊'), minLength: 1, maxLength: 2 });
  const glob = fc.string({
    unit: fc.constantFrom('a', 'b', '🌊', '*', '*', '?'),
    minLength: 1,
    maxLength: 3,
  });
  const matcher = fc.oneof(
    word,
    fc.array(word, { minLength: 1, maxLength: 8 }),
    fc.record({ glob }),
  );
  const tagsOf = (value) => fc.dictionary(fc.constantFrom('station', 'constructor'), value);
  // Around the date line and a pole.
  const place = fc.record({
    latitude: fc.oneof(
      fc.double({ min: -1, max: 1, noNaN: true }),
      fc.double({ min: 89, max: 90, noNaN: true }),
    ),
    longitude: fc.oneof(
      fc.double({ min: 179, max: 180, noNaN: true }),
      fc.double({ min: -180, max: -179, noNaN: true }),
    ),
  });
  const severity = fc.constantFrom('info', 'warning', 'critical');
  const filters = fc
    .record(
      {
        rule: matcher,
        metric: matcher,
        tags: tagsOf(matcher),
        minSeverity: severity,
        verdicts: fc.subarray(['event', 'sensor-fault'], { minLength: 1 }),
        sources: fc.array(tagsOf(word), { minLength: 1 }),
        near: fc
          .tuple(place, fc.constantFrom(0.001, 5, 120, 20_000))
          .map(([centre, km]) => ({ ...centre, km })),
      },
      { requiredKeys: [] },
    )
    .chain((filter) =>
      fc.subarray(Object.entries(filter), { maxLength: Math.min(2, Object.keys(filter).length) }),
    )
    .map((some) => Object.fromEntries(some));
  const series = { metric: word, tags: tagsOf(word) };
  const alerts = fc
    .tuple(
      fc.record({
        ...series,
        rule: word,
        severity,
        others: fc.array(fc.record(series), { maxLength: 2 }),
      }),
      place,
    )
    .map(([fields, location]) => placed(fields, location));
  const finds = (filter: AlertFilter, alert: PlacedAlert) => {
    const { shape, keys } = filingOf(filter);
    return keyFinder([shape])(alert).some((key) => keys.includes(key));
  };

  it('leads every alert to each filter that it matches', () => {
    let matched = 0;
    fc.assert(
      fc.property(filters, fc.array(alerts, { minLength: 10 }), (filter, some) => {
        for (const alert of some.filter((one) => !mismatch(filter, one))) {
          matched++;
          expect(finds(filter, alert)).toBe(true);
        }
      }),
    );
    expect(matched).toBeGreaterThan(200);
  });

  it.each<AlertFilter>([
    { tags: { site: 'logan', station: 'b' } },
    { tags: { site: 'logan', station: { glob: 'b*' } } },
    { tags: { station: { glob: '*.b' } } },
    { tags: { site: 'logan' }, verdicts: ['sensor-fault'] },
    { minSeverity: 'critical' },
    { near: { latitude: 10.5, longitude: 10, km: 5 } },
    { tags: { station: Array.from({ length: 5000 }, (_, i) => `s${i}`) }, minSeverity: 'info' },
  ])('never leads an alert to unrelated filter %#', (filter) => {
    expect(
      finds(
        filter,
        placed({ tags: { site: 'logan', station: 'a' } }, { latitude: 10, longitude: 10 }),
      ),
    ).toBe(false);
  });
});

it('measures great circles', () => {
  expect(
    distanceKm({ latitude: 0, longitude: 179.5 }, { latitude: 0, longitude: -179.5 }),
  ).toBeCloseTo(111.195, 2);
  expect(distanceKm({ latitude: 90, longitude: 0 }, { latitude: -90, longitude: 0 })).toBeCloseTo(
    20_015.1,
    0,
  );
});

it.each([
  [{ from: '22:00', to: '07:00' }, '2026-06-01T21:59-06:00', undefined],
  [{ from: '22:00', to: '07:00' }, '2026-06-01T22:00-06:00', '2026-06-02T07:00-06:00'],
  [{ from: '22:00', to: '07:00' }, '2026-06-02T07:00-06:00', undefined],
  [
    { from: '22:00', to: '07:00', days: ['fri'] },
    '2026-06-06T03:00-06:00',
    '2026-06-06T07:00-06:00',
  ],
  [{ from: '22:00', to: '07:00', days: ['sat'] }, '2026-06-06T03:00-06:00', undefined],
  [
    { from: '00:00', to: '00:00', days: ['sun'] },
    '2026-06-07T23:59-06:00',
    '2026-06-08T00:00-06:00',
  ],
  // The clocks go forward, then back.
  [{ from: '22:00', to: '07:00' }, '2026-03-07T23:00-07:00', '2026-03-08T07:00-06:00'],
  [{ from: '22:00', to: '07:00' }, '2026-11-01T01:30-07:00', '2026-11-01T07:00-07:00'],
])('ends the hours %j that cover %s at %s', (weekly, at, end) => {
  expect(weeklyEnd(weekly as never, 'America/Denver', Date.parse(at))).toBe(end && Date.parse(end));
});

it.each([
  ['firing', null, 'below 5 in about 3 hours', 'Forecast: oxygen will be below 5 in about 3 hours'],
  [
    'withdrawn',
    null,
    'below 5 in about 3 hours',
    'Withdrawn: oxygen was to be below 5 in about 3 hours',
  ],
  ['resolved', 9, 'heading below 5', 'Resolved: oxygen was heading below 5'],
])('words a forecast that is %s', (kind, endedAt, condition, words) => {
  const { alert } = placed({ metric: 'oxygen', tags: {}, crossesAt: 1, condition, endedAt });
  expect(headline({ kind, alert } as never)).toBe(words);
});

it('keeps values as text in HTML', () => {
  expect(html`<i title="${`"'`}">${['<', html`<b></b>`, false]}&amp;${'&'}</i>`.markup).toBe(
    '<i title="&#34;&#39;">&#60;<b></b>&amp;&#38;</i>',
  );
});

describe('groups', () => {
  const fresh = (alertId: number) => ({
    alertId,
    verdict: 'event',
    incident: null,
    escalatedFrom: null,
    revision: 0,
    isDone: false,
  });
  const turn = (count: number, others: [number, number][], nowMs: number) =>
    decideGroup({
      subscriber: { groupWait: '20s' },
      due: Array.from({ length: count }, (_, i) => fresh(i)),
      others,
      alertOf: (id) => placed({ id }),
      mutingOf: () => undefined,
      nowMs,
    } as never);

  it('joins a follow-up to its incident, but starts another for an alert that comes later', () => {
    expect(turn(1, [[HOUR, 1]], HOUR + 21_000).messages).toMatchObject([
      { firing: 2, openIncidents: [HOUR] },
    ]);
    expect(turn(1, [[HOUR, 1]], 2 * HOUR).messages).toMatchObject([
      { firing: 2, openIncidents: [2 * HOUR] },
    ]);
  });

  it('splits a huge follow-up, and leaves no alert out', () => {
    expect(turn(2500, [], HOUR).messages.map(({ notices }) => notices.length)).toEqual([
      1000, 1000, 500,
    ]);
  });

  it('will not resend an end that would close a newer alert on the same series', () => {
    const [ended, newer] = [placed({ state: 'resolved' }).alert, placed({ id: 2 }).alert];
    const news = {
      type: 'news',
      notices: [{ kind: 'resolved', alert: ended, incident: 1 }],
    } as never;
    expect(() =>
      bringUpToDate(news, [{ alertId: 2, incident: 5 }] as never, [ended, newer]),
    ).toThrow('out of date');
    expect(bringUpToDate(news, [], [ended])).toMatchObject({
      firing: 0,
      notices: [{ kind: 'resolved' }],
    });
  });
});

describe('downstream', () => {
  const link = (from: string, to: string, length: number, carries?: string) => ({
    upstream: sourceName({ station: from }),
    downstream: sourceName({ station: to }),
    reach: { length, velocity: 1, dispersion: 10, carries },
  });
  const links = [
    link('a', 'b', 100),
    link('b', 'c', 100),
    link('a', 'c', 900),
    link('c', 'a', 5),
    link('a', 'd', 1, 'ph'),
  ];
  const reached = (fields: object) =>
    routesFrom(placed(fields), links).map(
      ({ source, metres }) => `${JSON.parse(source).station} ${metres}`,
    );

  it('takes the quickest way, once, and only for what the water carries', () => {
    expect(reached({})).toEqual(['b 100', 'c 200']);
    expect(reached({ metric: 'ph' })).toEqual(['d 1', 'b 100', 'c 200']);
    for (const fields of [{ metric: 'BattV' }, { condition: 'silent' }, { crossesAt: 1 }])
      expect(reached(fields)).toEqual([]);
  });

  it('takes a sag in oxygen, from where it began, for a plume', () => {
    const v = Float64Array.of(9, 9, 9, 9, 7, 4, 3);
    const { alert } = placed({ condition: 'below 5', startedAt: 5000, value: 4 });
    expect(plumeOf(alert, { t: v.map((_, i) => i * 1000), v })).toEqual({
      usual: 9,
      sign: -1,
      extreme: 3,
      pulse: { edges: [-1, 0, 1, 2], heights: [2, 5, 6] },
    });
  });
});
