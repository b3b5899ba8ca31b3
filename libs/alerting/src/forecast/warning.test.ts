import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE, episodeSchema } from '#domain';
import { Site, flat, noisy, ramp, repeat } from '../../rig.js';
import { describeWhen } from './when.js';

const RULE = {
  select: { metric: 'oxygen' },
  when: { forecast: { below: 5, within: '3h' } },
  sensor: { unit: 'mg/L' },
};
const shaky = (levels: number[], spread = 0.05) =>
  noisy(levels.length, 0, spread).map((noise, i) => levels[i] + noise);
const pond = (level = 8) => new Site(RULE).import({ oxygen: shaky(flat(400, level)) });
const states = ({ sent }: Site) => sent.map((line) => line.split(' ')[1]);
/** Reaches 5 at its 30th reading, after seven and a half hours. */
const FALL = shaky(ramp(40, 8, 4));

describe('a forecast rule', () => {
  it('warns once, hours ahead, and ends when the danger passes', () => {
    const site = pond();
    const crossing = site.next + 29 * site.cadence;
    site.stream({ oxygen: FALL });
    expect(states(site)).toEqual(['firing']);
    const [{ notifiedAt, crossesAt, reasons }] = site.episodes;
    expect(reasons[0]).toMatch(/^oxygen below 5 mg\/L in about [23] hours$/);
    expect(crossing - notifiedAt!).toBeGreaterThanOrEqual(2 * HOUR);
    expect(Math.abs(crossesAt! - crossing)).toBeLessThan(HOUR);
    site.restart().stream({ oxygen: shaky([...ramp(20, 4, 8), ...flat(20, 8)]) });
    expect(states(site)).toEqual(['firing', 'resolved']);
  });

  it('ends a warning when the fall stops short', () => {
    const site = pond().stream({ oxygen: shaky([...ramp(24, 8, 5.6), ...flat(40, 5.6)]) });
    expect(states(site)).toEqual(['firing', 'resolved']);
  });

  it('does not flap while the series hovers at the limit', () => {
    const site = pond().stream({
      oxygen: [...shaky(ramp(30, 8, 5)), ...shaky(flat(200, 5), 0.15)],
    });
    expect(states(site)).toEqual(['firing']);
  });

  it.each([
    ['a spike', [0.2]],
    ['an hour at zero', flat(4, 0)],
    ['an hour far too high', flat(4, 20)],
    ['a run of error codes', flat(20, -9999)],
    ['a step that stays short of the limit', shaky(flat(60, 5.6))],
  ])('is not set off by %s', (_, glitch) => {
    expect(pond().stream({ oxygen: [...glitch, ...shaky(flat(30, 8))] }).sent).toEqual([]);
  });

  it('still tells of a jump past the limit that stays', () => {
    const site = pond().stream({ oxygen: shaky(flat(16, 2)) });
    expect(states(site)).toEqual(['firing']);
    expect(site.reasons[0]).toBe('oxygen below 5 mg/L now');
  });

  it('warns of a nightly dip while the series is still near its peak', () => {
    const cycle = shaky(flat(96 * 6, 0).map((_, i) => 7 + 2.5 * Math.cos((2 * Math.PI * i) / 96)));
    const site = new Site({ ...RULE, when: { forecast: { below: 5, within: '8h' } } });
    site.import({ oxygen: cycle.slice(0, 96 * 5) });
    const crossing = site.next + 38 * site.cadence;
    site.stream({ oxygen: cycle.slice(96 * 5, 96 * 5 + 90) });
    expect(states(site)).toEqual(['firing', 'resolved']);
    expect(crossing - site.episodes[0].notifiedAt!).toBeGreaterThanOrEqual(7 * HOUR);
  });

  it('names the day on which a disk will be full', () => {
    const rule = {
      select: { metric: 'disk' },
      when: { forecast: { above: 100, within: '4d', called: 'full' } },
    };
    // Up 2 a day from Saturday 1 June, so full at noon on Friday 21 June.
    const used = shaky(ramp(19 * 24, 59, 97));
    const site = new Site(rule, { cadence: HOUR }).import({ disk: used.slice(0, 300) });
    site.stream({ disk: used.slice(300) });
    expect(site.episodes.map(({ reasons }) => reasons[0])).toEqual(['disk full on Friday']);
  });

  it('knows that a nightly clean-up keeps a disk from filling', () => {
    const rule = { select: { metric: 'disk' }, when: { forecast: { above: 100, within: '5d' } } };
    const used = shaky(repeat(20, ramp(24, 55, 75)));
    const site = new Site(rule, { cadence: HOUR }).import({ disk: used.slice(0, 400) });
    expect(site.stream({ disk: used.slice(400) }).sent).toEqual([]);
  });

  it('gives well-formed warnings whatever the readings', () => {
    const value = fc.oneof(
      fc.double({ noNaN: true, noDefaultInfinity: true }),
      fc.integer({ min: 4, max: 9 }),
      fc.constant(NaN),
    );
    fc.assert(
      fc.property(fc.array(value, { minLength: 30, maxLength: 60 }), (oxygen) => {
        for (const episode of new Site({ ...RULE, for: '0s' }).stream({ oxygen }).episodes)
          episodeSchema.parse(episode);
      }),
      { numRuns: 30 },
    );
  });

  it('warns from an hourly upload, but not of a near miss that a backlog has already seen pass', () => {
    const hourly = pond();
    for (let i = 0; i < 28; i += 4) hourly.upload({ oxygen: FALL.slice(i, i + 4) });
    expect(states(hourly)).toEqual(['firing']);
    const backlog = shaky([...ramp(24, 8, 5.6), ...ramp(24, 5.6, 8), ...flat(20, 8)]);
    expect(pond().upload({ oxygen: backlog }).episodes).toEqual([]);
  });

  it('says nothing on too little history, or of a constant series', () => {
    expect(new Site(RULE).stream({ oxygen: [8, 7.5, 7, 6.5] }).sent).toEqual([]);
    expect(new Site(RULE).stream({ oxygen: flat(100, 5.01) }).sent).toEqual([]);
  });
});

it.each([
  [-MINUTE, 'about now'],
  [22 * MINUTE, 'in about 20 minutes'],
  [58 * MINUTE, 'in about 1 hour'],
  [3.2 * HOUR, 'in about 3 hours'],
  [3 * DAY, 'on Tuesday'],
  [9 * DAY, 'around 10 June'],
])('words a crossing %d ms ahead', (ms, words) => {
  const now = Date.UTC(2024, 5, 1, 1);
  expect(describeWhen(now + ms, now)).toBe(words);
});

it("names the day in the rule's time zone", () => {
  expect(describeWhen(Date.UTC(2024, 5, 4, 1), Date.UTC(2024, 5, 1), 'America/Denver')).toBe(
    'on Monday',
  );
});
