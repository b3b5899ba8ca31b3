// The four stories that a newcomer tries first, however the readings are timed and posted.
import { describe, expect, it } from 'vitest';
import { DAY, MINUTE, SECOND } from '#domain';
import { type Columns, Site, flat, noisy, ramp } from '../rig.js';

const POSTING: Record<string, (site: Site, columns: Columns) => void> = {
  live: (site, columns) => site.stream(columns),
  'in one request': (site, columns) => site.upload(columns),
  'a request a metric': (site, columns) => site.upload(columns, { separately: true }),
  'one by one, afterwards': (site, columns) => {
    if (site.now === site.next) site.now += 80 * site.cadence;
    site.stream(columns, { separately: true });
  },
};

const cases = [100, SECOND, MINUTE, 15 * MINUTE, 90 * MINUTE].flatMap((cadence) =>
  [20, 60, 300].flatMap((count) =>
    [flat, noisy].flatMap((shape) =>
      [{}, { preset: 'river' }, { preset: 'river', maxHold: '3s' }].map((rule) => ({
        cadence,
        count,
        shape,
        rule,
        name: `${count} ${shape.name} readings every ${cadence} ms, ${JSON.stringify(rule)}`,
      })),
    ),
  ),
);

const events = (site: Site) =>
  site.changes
    .filter(({ announce, episode }) => announce && episode.verdict === 'event')
    .map(({ episode: { state, verified } }) => `${state} ${verified}`);

describe.each(Object.entries(POSTING))('posted %s', (posting, post) => {
  const isOneByOne = posting === 'live' || posting.startsWith('one by one');
  function* sites() {
    for (const { cadence, count, shape, rule, name } of cases) {
      if (isOneByOne && count > 60) continue;
      const history = { turbidity: shape(count, 10), level: shape(count, 1) };
      const maxHoldMs = 'maxHold' in rule ? 3 * SECOND : undefined;
      yield { site: new Site(rule, { cadence }), history, name, maxHoldMs };
    }
  }

  it('holds a spike, with its numbers', () => {
    for (const { site, history, name, maxHoldMs = Infinity } of sites()) {
      // Such a hold runs out before the next reading is taken.
      if (posting === 'live' && maxHoldMs < site.cadence) continue;
      post(site, { turbidity: [...history.turbidity, 410, 10], level: [...history.level, 1, 1] });
      site.wait(2 * DAY);
      expect([site.sent, site.verdicts], name).toEqual([[], ['glitch']]);
      expect(site.reasons.join(), name).toMatch(/reached 410.*jumped (39\d|40\d)/);
    }
  });

  it('sends a ramp once, and its end once, even just after a spike', () => {
    for (const { site, history, name, maxHoldMs = Infinity } of sites()) {
      const spike = posting === 'live' && maxHoldMs < site.cadence ? 10 : 410;
      post(site, {
        turbidity: [...history.turbidity, spike, ...noisy(4, 10), ...ramp(10, 10, 50)],
      });
      post(site, { turbidity: [...ramp(10, 50, 10), ...noisy(5, 10)] });
      site.wait(2 * DAY);
      expect(events(site), name).toEqual(['firing true', 'resolved true']);
    }
  });

  it('sends a jump at once when level rises with it', () => {
    for (const { site, history, name } of sites()) {
      post(site, { turbidity: [...history.turbidity, 410], level: [...history.level, 2] });
      expect(events(site), name).toEqual(['firing true']);
    }
  });

  it('sends a jump that stays when its hold runs out', () => {
    for (const { site, history, name, maxHoldMs } of sites()) {
      post(site, { turbidity: [...history.turbidity, 410], level: [...history.level, 1] });
      site.wait((maxHoldMs ?? 5 * MINUTE) - 1);
      expect(events(site), name).toEqual([]);
      site.wait(maxHoldMs ? 2 : 2 * DAY);
      expect(events(site), name).toEqual(['firing false']);
    }
  });
});
