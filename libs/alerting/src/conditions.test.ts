import { describe, expect, it } from 'vitest';
import { DAY, MINUTE } from '#domain';
import { Site, flat, noisy, ramp, repeat } from '../rig.js';

const calm = (rule: object = {}, options = {}) =>
  new Site(rule, options).after({ turbidity: noisy(100, 10) });

describe('thresholds', () => {
  it('takes above as strict', () => {
    const site = calm().stream({ turbidity: [13, 16, 19, 22, 25, 25, 10] });
    expect(site.episodes).toEqual([]);
  });

  it('sends a gradual rise at its first breaching reading', () => {
    const site = calm().stream({ turbidity: [14, 18, 22, 26, 30, 10] });
    expect(site.sent).toEqual(['turbidity firing confirmed @3', 'turbidity resolved @5']);
    expect(site.episodes).toMatchObject([
      { condition: 'above 25', severity: 'warning', value: 30 },
    ]);
    expect(site.reasons[0]).toMatch(/^came on gradually: from 9\.\d+ to 26, with no step over 4$/);
  });

  it('watches below a limit', () => {
    const site = calm({ when: { below: 5 } }).stream({
      turbidity: [0.5, 10, 10, 8.5, 7, 5.5, 4, 10],
    });
    expect(site.sent).toEqual(['turbidity firing confirmed @6', 'turbidity resolved @7']);
    expect(site.episodes[0].reasons[1]).toMatch(/^dropped 9\.\d+ in one reading/);
  });

  it('watches each side of a band', () => {
    const site = calm({ when: { outside: [5, 15] } });
    site.stream({ turbidity: [...ramp(4, 10, 16), ...ramp(8, 16, 4), 10] });
    expect(site.sent).toEqual([
      'turbidity firing confirmed @3',
      'turbidity resolved @5',
      'turbidity firing confirmed @11',
      'turbidity resolved @12',
    ]);
    expect(site.episodes.map(({ condition }) => condition)).toEqual(['above 15', 'below 5']);
  });
});

describe('rates of change', () => {
  const rises = { when: { rises: { by: 10, within: '1h' } } };

  it('ignores a slow climb', () => {
    expect(calm(rises).stream({ turbidity: ramp(50, 10, 110) }).episodes).toEqual([]);
  });

  it.each([
    ['rises', 1],
    ['falls', -1],
  ])('sends a series that %s fast, and ends when it levels off', (name, sign) => {
    const site = calm({ when: { [name]: { by: 10, within: '1h' } } });
    site.stream({ turbidity: [...ramp(5, 10, 10 + 20 * sign), ...noisy(6, 10 + 20 * sign, 0.1)] });
    expect(site.sent).toEqual(['turbidity firing confirmed @2', 'turbidity resolved @7']);
  });

  it('takes neither a spike nor the end of a dip for a rise', () => {
    const site = calm(rises).stream({ turbidity: [90, ...noisy(9, 10), -70, ...noisy(9, 10)] });
    expect([site.sent, site.verdicts]).toEqual([[], ['glitch']]);
  });

  it('sends a jump that stays, though it leaves the window during the hold', () => {
    const site = calm({ when: { rises: { by: 10, within: '30m' } }, maxHold: '90m' });
    site.stream({ turbidity: noisy(9, 90) });
    expect(site.sent).toEqual(['turbidity firing unconfirmed @6', 'turbidity resolved @7']);
  });
});

describe('anomalies', () => {
  const settled = () => new Site({ when: { anomaly: true } }).after({ turbidity: noisy(300, 10) });

  it.each([80, -60])('holds a spike to %d', (peak) => {
    const site = settled().stream({ turbidity: [peak, ...noisy(100, 10)] });
    expect([site.sent, site.verdicts]).toEqual([[], ['glitch']]);
  });

  it('holds a spike on a wave, though it lifts the average', () => {
    const wave = flat(400, 10).map((level, i) => (i === 300 ? 1500 : level + Math.sin(i / 3) / 2));
    const site = new Site({ when: { anomaly: true } }, { cadence: MINUTE }).upload({
      turbidity: wave,
    });
    expect([site.sent, site.verdicts]).toEqual([[], ['glitch']]);
  });

  it('sends a shift, and does not take its end for another', () => {
    const site = settled().stream({ turbidity: [...noisy(55, 30, 0.5), ...noisy(100, 10)] });
    expect(site.sent).toEqual(['turbidity firing unconfirmed @3', 'turbidity resolved @55']);
  });

  it('sends a steady climb once', () => {
    const site = settled().stream({
      turbidity: [...ramp(30, 10, 70), ...ramp(30, 70, 10), ...noisy(80, 10)],
    });
    expect(site.sent.map((line) => line.split(' ')[1])).toEqual(['firing', 'resolved']);
  });

  it('ends a shift that has become the usual level, so that the next is heard', () => {
    const site = settled().stream({ turbidity: noisy(300, 30, 0.5) });
    expect(site.episodes).toMatchObject([{ state: 'resolved' }]);
    expect(site.reasons.at(-1)).toBe('ended, as this level has become the usual one');
    site.mark().stream({ turbidity: noisy(5, 60, 0.5) });
    expect(site.sent.slice(2)).toEqual(['turbidity firing unconfirmed @3']);
  });

  it('sends a far larger anomaly during a sent one, but not a spike', () => {
    const site = settled().stream({
      turbidity: [
        ...noisy(10, 30, 0.5),
        300,
        ...noisy(9, 30, 0.5),
        ...noisy(10, 300),
        ...noisy(20, 10),
      ],
    });
    expect(site.sent).toEqual([
      'turbidity firing unconfirmed @3',
      'turbidity firing unconfirmed @23',
      'turbidity resolved @30',
      'turbidity resolved @30',
    ]);
    expect(site.verdicts).toEqual(['event', 'glitch', 'event']);
  });

  it('sends a shift that follows a larger spike', () => {
    const site = settled().stream({ turbidity: [200, ...noisy(9, 10), ...noisy(20, 30, 0.5)] });
    expect(site.sent).toEqual(['turbidity firing unconfirmed @13']);
  });
});

describe('overrides', () => {
  const overrides = [
    { tags: { station: 'mill' }, when: { above: 50 }, severity: 'critical' },
    { tags: { station: 'mill' }, season: { from: '12-01', to: '02-29' }, when: { above: 15 } },
  ];

  it.each([
    ['weir', 0, 'above 25', 'warning'],
    ['mill', 5, 'above 50', 'critical'],
    ['mill', 0, 'above 15', 'critical'],
    ['mill', 11, 'above 15', 'critical'],
  ])('judges %s in month %d as %s', (station, month, condition, severity) => {
    const site = calm({ overrides }, { tags: { station }, start: Date.UTC(2024, month, 5) });
    site.stream({ turbidity: ramp(50, 10, 60) });
    expect(site.episodes).toMatchObject([{ condition, severity, state: 'firing' }]);
  });

  it('ends an alert when its season does', () => {
    const season = { from: '06-01', to: '06-02' };
    const site = new Site({
      when: { below: 0 },
      clear: 1,
      overrides: [{ season, when: { above: 25 } }],
    });
    site.after({ turbidity: noisy(DAY / site.cadence, 10) }).stream({ turbidity: noisy(100, 40) });
    expect(site.sent).toEqual(['turbidity firing unconfirmed @3', 'turbidity resolved @96']);
  });
});

describe('ending', () => {
  const rise = [14, 18, 22, 26];

  it('waits for the clear level', () => {
    const site = calm({ clear: 15 }).stream({ turbidity: [...rise, ...noisy(20, 18), 15] });
    expect(site.sent).toEqual(['turbidity firing confirmed @3', 'turbidity resolved @24']);
  });

  it('waits for clearFor without a break', () => {
    const site = calm({ clearFor: '30m' }).stream({ turbidity: [...rise, 10, 10, 30, 10, 10, 10] });
    expect(site.sent).toEqual(['turbidity firing confirmed @3', 'turbidity resolved @9']);
  });

  it('keeps one alert open while a series hovers at the limit', () => {
    const site = calm().stream({ turbidity: [...rise, ...repeat(20, [24, 26]), ...flat(5, 24)] });
    expect(site.sent).toEqual(['turbidity firing confirmed @3', 'turbidity resolved @48']);
  });

  it('damps an alert that comes straight back', () => {
    const site = calm().stream({ turbidity: repeat(10, [...rise, 22, 18]) });
    expect(site.sent).toEqual([
      'turbidity firing confirmed @3',
      'turbidity resolved @5',
      'turbidity firing confirmed @9',
    ]);
  });
});

describe('plain for', () => {
  it('sends whatever lasts, and weighs no evidence', () => {
    const site = new Site({ for: '30m', preset: 'river' });
    site.after({ turbidity: noisy(50, 10), level: noisy(50, 1) });
    site.stream({ turbidity: [90, 90, 10, 90, 90, 90, 24], level: flat(7, 5) });
    expect(site.sent).toEqual(['turbidity firing unconfirmed @5', 'turbidity resolved @6']);
    expect(site.reasons).toEqual([
      'reached 90 NTU and lasted 30 min; verdicts are off for this rule',
    ]);
  });

  it('sends a spike at once for 0s', () => {
    const site = calm({ for: '0s' }).stream({ turbidity: [410, 10] });
    expect(site.sent).toEqual(['turbidity firing unconfirmed @0', 'turbidity resolved @1']);
  });

  it('waits for the next reading, and then goes by the clock', () => {
    const site = calm({ for: '1m' })
      .stream({ turbidity: [410, 10, 410] })
      .wait(DAY);
    expect(site.sent).toEqual(['turbidity firing unconfirmed @3.5']);
  });

  it('takes no evidence where an override turns verdicts off', () => {
    const site = new Site({ preset: 'river', overrides: [{ for: '1h' }] });
    site.after({ turbidity: noisy(50, 10), level: noisy(50, 1) });
    site.stream({ turbidity: [90], level: [5] }, { separately: true });
    expect(site.record(site.watch.tick(site.now + MINUTE)).sent).toEqual([]);
  });
});
