import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE, SECOND } from '#domain';
import { Site, flat, noisy, ramp, repeat } from '../rig.js';

const river = (rule: object = {}, options = {}) =>
  new Site({ preset: 'river', ...rule }, options).after({
    turbidity: noisy(100, 10),
    level: noisy(100, 1, 0.01),
    temperature: noisy(100, 8),
  });

describe('holds', () => {
  it('shows a spike as pending, and then as a glitch', () => {
    const site = river().stream({ turbidity: [410], level: [1] });
    expect(site.episodes).toMatchObject([{ state: 'pending', verdict: null }]);
    site.stream({ turbidity: [10], level: [1] }).wait(DAY);
    expect(site.sent).toEqual([]);
    expect(site.episodes).toMatchObject([
      { state: 'suppressed', verdict: 'glitch', notifiedAt: null },
    ]);
    expect(site.reasons).toEqual([
      'held: reached 410 NTU, but was at 10 NTU after 1 reading (15 min)',
      'jumped 400 NTU in one reading, the largest in 25 h (outlier score 399)',
      'level did not move enough to confirm it',
    ]);
  });

  it('holds a spike on a plateau that was reached gradually', () => {
    const site = river().stream({ turbidity: [...ramp(10, 10, 23), ...noisy(9, 23, 0.1), 30, 23] });
    expect([site.sent, site.verdicts]).toEqual([[], ['glitch']]);
  });

  it('holds a spike that is the first reading of all', () => {
    const site = new Site().stream({ turbidity: [410, 10] });
    expect([site.sent, site.verdicts]).toEqual([[], ['glitch']]);
  });

  it('gives each of two close spikes its own numbers', () => {
    const site = river().stream({ turbidity: [410, 10, 10, 210, 10] });
    expect(site.reasons[1]).toMatch(/^jumped 200 NTU/);
  });

  it('holds each of many spikes, and counts them', () => {
    const site = river().stream({ turbidity: repeat(6, [410, ...noisy(6, 10)]) });
    expect([site.sent, site.verdicts]).toEqual([[], flat(6, 0).map(() => 'glitch')]);
    expect(site.reasons.join()).toMatch(/jumped \d+ NTU.*came straight back 5 times/);
  });

  it.each([
    ['a small step', [18, 18, 18, 18, ...noisy(9, 28)], 5],
    ['a jump', noisy(9, 400), 3],
    ['a jump to the maximum', flat(9, 4000), 8],
  ])('sends %s that stays, the later the more it is doubted', (_, turbidity, at) => {
    const sent = river()
      .stream({ turbidity })
      .sent.filter((line) => !line.includes('range'));
    expect(sent).toEqual([`turbidity firing unconfirmed @${at}`]);
  });

  it('gives a doubted breach all of an explicit maxHold', () => {
    const site = river({ maxHold: '1h' }).stream({ turbidity: noisy(9, 400) });
    expect(site.sent).toEqual(['turbidity firing unconfirmed @4']);
  });

  it.each([
    [10 * SECOND, 5 * MINUTE],
    [MINUTE, 10 * MINUTE],
    [15 * MINUTE, 2 * HOUR],
    [90 * MINUTE, 3 * HOUR],
  ])('at a cadence of %d ms, sends by the clock %d ms after readings stop', (cadence, hold) => {
    const site = river({}, { cadence })
      .stream({ turbidity: [410] })
      .wait(DAY);
    expect(site.sent).toEqual([`turbidity firing unconfirmed @${hold / cadence}`]);
  });

  it('confirms a rise that starts as a jump once it dwarfs the jump', () => {
    const site = river({ maxHold: '1d' }).stream({ turbidity: ramp(9, 30, 120) });
    expect(site.sent).toEqual(['turbidity firing confirmed @5']);
  });

  it('counts recurring breaches as one, and then keeps one alert open', () => {
    const site = river().stream({ turbidity: [...repeat(20, [400, 390, 10]), ...noisy(9, 10)] });
    const sent = site.sent.filter((line) => !line.includes('erratic'));
    expect(sent).toEqual(['turbidity firing unconfirmed @9', 'turbidity resolved @67']);
  });

  it('sends a short rise after an event so long that it became the usual level', () => {
    const site = new Site({}, { cadence: SECOND }).after({ turbidity: noisy(10, 10) });
    site.stream({ turbidity: [...noisy(1500, 80), ...noisy(20, 10)] }).mark();
    site.stream({ turbidity: [14, 18, 22, 26] });
    expect(site.sent.slice(2)).toEqual(['turbidity firing confirmed @3']);
  });
});

describe('doubts', () => {
  it('doubts a change faster than is plausible', () => {
    const site = river({ select: { metric: 'temperature' } }).stream({ temperature: [35, 8] });
    expect(site.reasons.join()).toMatch(/changed 2[67]\.\d °C in 15 min, faster than .* 20 in 1h/);
  });

  it('doubts the first reading after a gap', () => {
    const site = river()
      .skip(11)
      .stream({ turbidity: [410, 10] });
    expect(site.reasons).toContain('came after a gap of 3 h, where 15 min is usual');
  });

  it('holds through ice whatever level does, but not for ever', () => {
    const site = river().stream({
      turbidity: ramp(20, 10, 90),
      level: ramp(20, 1, 9),
      temperature: flat(20, 0.1),
    });
    expect(site.sent).toEqual(['turbidity firing unconfirmed @11']);
    expect(site.reasons).toContain('ice is likely: temperature is 0.1 °C');
  });

  it('gives a daily habit the longest hold', () => {
    const site = river().stream({ turbidity: repeat(2, [410, ...noisy(95, 10)]) });
    site.stream({ turbidity: [...noisy(6, 400), 10] });
    expect(site.sent).toEqual([]);
    expect(site.reasons).toContain('spiked at this time of day on 2 of the last 14 days');
  });
});

describe('siblings', () => {
  it('sends a jump at once when a named sibling moves', () => {
    const site = river().stream({ turbidity: [410, 10], level: [1.5, 1.5] });
    expect(site.sent).toEqual(['turbidity firing confirmed @0', 'turbidity resolved @1']);
    expect(site.reasons[0]).toMatch(
      /^level moved too: it rose 0\.\d+ within 4 readings, where 0\.0\d+ is usual$/,
    );
  });

  it.each([
    ['the wrong way', { level: [1, 1, 1, 1, 0.5, 0.5] }],
    ['only back from a dip', { level: [0.5, 1, 1, 1, 1, 1] }],
    ['but is not named', { level: flat(6, 1), temperature: [8, 8, 8, 8, 20, 20] }],
  ])('is not confirmed by a sibling that moves %s', (_, siblings) => {
    const site = river().stream({ turbidity: [10, 10, 10, 10, 410, 10], ...siblings });
    expect([site.sent, site.verdicts]).toEqual([[], ['glitch']]);
  });

  it('sends a short peak as over when its sibling is a reading behind', () => {
    const site = river().stream({ turbidity: [410, 10], level: [1, 1.5] });
    expect(site.sent).toEqual(['turbidity resolved late @1']);
  });

  it.each([
    ['an alias in any case', { preset: 'river' }, 'Stage'],
    ['roles', { preset: 'river', roles: { level: 'h' } }, 'h'],
    ['roles written the other way', { preset: 'river', roles: { h: 'level' } }, 'h'],
    ['the rule', { sensor: { confirmedBy: [{ metric: 'h' }] } }, 'h'],
    ['a whole preset', { preset: { turbidity: { confirmedBy: [{ metric: 'h' }] } } }, 'h'],
  ])('finds a sibling named by %s', (_, rule, name) => {
    // This move is too small for a sibling that nobody named.
    const site = new Site(rule).after({
      turbidity: noisy(99, 10),
      [name]: repeat(33, [1, 1.1, 1]),
    });
    site.stream({ turbidity: [410], [name]: [1.8] });
    expect(site.sent).toEqual(['turbidity firing confirmed @0']);
  });

  it('refuses a role that the preset lacks', () => {
    expect(() => new Site({ preset: 'river', roles: { a: 'b' } })).toThrow(/no role "a"/);
  });

  describe('learned from history', () => {
    const quiet = (count: number) => noisy(count, 1, 0.01);
    const taught = (rule = {}) =>
      new Site(rule).after({
        turbidity: repeat(4, [...noisy(80, 10), 20, 22, 20, 15, ...noisy(16, 10)]),
        rain: repeat(4, [...quiet(80), 3, 3, 3, 2, ...quiet(16)]),
        pump: repeat(4, [...quiet(30), 3, 3, 3, 3, ...quiet(66)]),
      });

    it('trusts one that has moved with the series', () => {
      const site = taught().stream({ turbidity: [410], rain: [3], pump: [1] });
      expect(site.sent).toEqual(['turbidity firing confirmed @0']);
    });

    it('ignores one that often moves by itself', () => {
      expect(taught().stream({ turbidity: [410, 10], rain: [1, 1], pump: [3, 3] }).sent).toEqual(
        [],
      );
    });

    it('ignores it too when its batches always come second', () => {
      const site = new Site();
      for (let i = 0; i < 20; i++)
        site.upload(
          { turbidity: noisy(20, 10), pump: [...quiet(6), 3, 3, ...quiet(12)] },
          { separately: true },
        );
      site.stream({ turbidity: [410, 10], pump: [3, 3] });
      expect([site.sent, site.verdicts]).toEqual([[], ['glitch']]);
    });

    it('ignores the last digit of a flat one turning', () => {
      const site = new Site().after({ turbidity: noisy(30, 10), battery: flat(30, 12.6) });
      expect(site.stream({ turbidity: [410, 10], battery: [12.7, 12.7] }).sent).toEqual([]);
    });

    it('learns none when told not to', () => {
      const site = taught({ sensor: { confirmedBy: [] } });
      expect(site.stream({ turbidity: [410, 10], rain: [3, 3] }).sent).toEqual([]);
    });
  });

  describe.each(['turbidity', 'level'])('with %s arriving first', (first) => {
    const ordered = (turbidity: number[], level: number[]) =>
      first === 'level' ? { level, turbidity } : { turbidity, level };
    const separately = { separately: true };

    it('confirms reading by reading', () => {
      const site = river().stream(ordered([410, 400, 10], [1.5, 1.5, 1.5]), separately);
      expect(site.sent).toEqual(['turbidity firing confirmed @0', 'turbidity resolved @2']);
    });

    it('confirms the real one of two peaks in an hourly batch', () => {
      const site = river({}, { cadence: MINUTE });
      const turbidity = [...noisy(9, 10), 410, 400, ...noisy(30, 10), 300, ...noisy(18, 10)];
      site.upload(ordered(turbidity, [...flat(9, 1), ...flat(51, 1.5)]), separately).wait(DAY);
      expect([site.sent, site.verdicts]).toEqual([
        ['turbidity resolved late @59'],
        ['event', 'glitch'],
      ]);
    });

    it('does not confirm a spike by a move late in the next batch', () => {
      const site = river({}, { cadence: MINUTE });
      site.upload(ordered([...noisy(59, 10), 410], flat(60, 1)), separately);
      site.upload(ordered(noisy(60, 10), [...flat(50, 1), ...flat(10, 1.5)]), separately);
      expect([site.sent, site.verdicts]).toEqual([[], ['glitch']]);
    });
  });
});

describe('twins', () => {
  const twinned = () =>
    new Site({ sensor: { twin: { metric: 'spare', tolerance: 3 }, confirmedBy: [] } }).after({
      turbidity: noisy(50, 10),
      spare: noisy(50, 10.1),
    });

  it('confirms what both read, whichever arrives first', () => {
    const site = twinned().stream({ turbidity: [410], spare: [409] }, { separately: true });
    expect(site.sent).toEqual(['turbidity firing confirmed @0']);
    expect(site.reasons[0]).toBe('its twin spare reads 409 too');
  });

  it('reports drift, and gives the breach that it causes the longest hold', () => {
    const site = twinned().stream({ turbidity: ramp(30, 10, 40), spare: noisy(30, 10) });
    expect(site.sent).toEqual(['turbidity firing drift @8', 'turbidity firing unconfirmed @23']);
  });

  it('sees no drift on a slope when the twin arrives second', () => {
    const slope = ramp(40, 10, -390);
    expect(twinned().stream({ turbidity: slope, spare: slope }, { separately: true }).sent).toEqual(
      [],
    );
  });
});

describe('upstream', () => {
  /** The pulse passes upstream this many readings before the mark. The travel time is 8. */
  const below = (pulse: number[], lead: number) => {
    const site = river();
    const values = [...noisy(60, 5), ...pulse, ...noisy(60, 5)];
    site.link(2 * HOUR, values, site.next - (60 + lead) * site.cadence);
    return site.stream({ turbidity: [410, 10] });
  };

  it('confirms a pulse that passed one travel time earlier', () => {
    const site = below([300, 320, 310], 8);
    expect(site.sent).toEqual(['turbidity firing confirmed @0', 'turbidity resolved @1']);
    expect(site.reasons[0]).toMatch(/^upstream, .*upper.* rose 295 NTU 2 h earlier/);
  });

  it.each([
    ['a spike', [300], 8],
    ['a pulse long before', [300, 320, 310], 30],
    ['a pulse still to come', [300, 320, 310], -4],
  ])('is not confirmed by %s', (_, pulse, lead) => {
    expect(below(pulse, lead).sent).toEqual([]);
  });
});
