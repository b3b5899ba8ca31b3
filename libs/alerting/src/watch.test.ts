import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE, SECOND } from '#domain';
import { Site, flat, noisy, ramp } from '../rig.js';

const RISE = [14, 18, 22, 26];
const calm = (rule: object = {}, options = {}) =>
  new Site(rule, options).after({ turbidity: noisy(100, 10) });

describe('history', () => {
  it('pages nobody for an import, and learns from it', () => {
    const site = new Site().import({
      turbidity: [...ramp(20, 10, 90), ...noisy(99, 10), 14, 18, 22],
    });
    site.stream({ turbidity: [26] });
    expect([site.sent, site.verdicts]).toEqual([['turbidity firing confirmed @0'], ['event']]);
  });

  it('keeps a hold going through an import', () => {
    const site = calm()
      .stream({ turbidity: [410] })
      .import({ turbidity: [] });
    expect(site.stream({ turbidity: noisy(5, 400) }).sent).toEqual([
      'turbidity firing unconfirmed @2',
    ]);
  });
});

describe('uploads', () => {
  it('does not page for the spike that ends each hourly upload', () => {
    const site = new Site({}, { cadence: MINUTE });
    for (let i = 0; i < 6; i++) site.upload({ turbidity: [...noisy(59, 10), 410] });
    expect(site.sent).toEqual([]);
    expect(site.mark().wait(DAY).sent).toEqual(['turbidity firing unconfirmed @89']);
  });

  it('does not take a backlog of weeks for the time between uploads', () => {
    const site = new Site().upload({ turbidity: [...noisy(2000, 10), 410] }).mark();
    expect(site.wait(DAY).sent).toEqual(['turbidity firing unconfirmed @11']);
  });

  it('waits for an upload that holds two readings and is a little late', () => {
    const site = new Site({}, { cadence: HOUR });
    for (let i = 0; i < 10; i++) site.upload({ turbidity: noisy(2, 10) });
    site
      .upload({ turbidity: [10, 410] })
      .wait(2 * HOUR + MINUTE)
      .upload({ turbidity: [10, 10] });
    expect([site.sent, site.verdicts]).toEqual([[], ['glitch']]);
  });

  it.each([
    [23 * HOUR, ['turbidity resolved late @96']],
    [25 * HOUR, []],
  ])('tells of an event that ended %d ms before receipt only within a day', (ago, sent) => {
    const site = calm();
    site.wait(ago + 5 * site.cadence).upload({ turbidity: [...RISE, 10] });
    expect(site.sent).toEqual(sent);
    expect(site.episodes).toMatchObject([{ verdict: 'event', state: 'resolved', late: true }]);
  });

  it('is resolved by neither missing, late nor resent readings', () => {
    const site = calm()
      .stream({ turbidity: RISE })
      .wait(30 * DAY);
    site.write({ turbidity: flat(4, 10) }, site.next - 4 * site.cadence);
    site.write({ turbidity: [10] }, site.next - 1.5 * site.cadence);
    expect(site.sent).toEqual(['turbidity firing confirmed @3']);
  });
});

describe('wrong clocks', () => {
  it('ignores a reading far in the future', () => {
    const site = calm();
    site.write({ turbidity: [410] }, site.now + 365 * DAY).stream({ turbidity: RISE });
    expect([site.sent, site.verdicts]).toEqual([['turbidity firing confirmed @3'], ['event']]);
  });

  it('hears readings from hours ago after a stray one that is hours ahead', () => {
    const site = calm().wait(5 * HOUR);
    site.write({ turbidity: [10] }, site.now + 2 * HOUR).stream({ turbidity: RISE });
    expect(site.sent).toEqual(['turbidity firing confirmed @19']);
  });

  it.each([1, 12])('lets no stray reading %i hours ahead end an alert, or raise one', (hours) => {
    const site = calm().stream({ turbidity: RISE });
    const sent = [...site.sent];
    site.write({ turbidity: [10] }, site.now + hours * HOUR).stream({ turbidity: [37] });
    expect(sent).toHaveLength(1);
    expect(site.sent).toEqual(sent);

    const quiet = calm();
    quiet.write({ turbidity: [410] }, quiet.now + hours * HOUR).wait(20 * HOUR);
    expect(quiet.episodes).toEqual([]);
  });

  it('does not hold a breach until a corrected clock has caught up', () => {
    const site = calm();
    site
      .write({ turbidity: [10, 10, 410] }, site.now + 10 * HOUR)
      .stream({ turbidity: noisy(5, 400) });
    expect(site.sent).toEqual(['turbidity firing unconfirmed @3']);
    expect(site.episodes[0].reasons[0]).toBe('held: reached 410, but its clock was then put back');
  });

  it('ends an alert that began on the wrong clock', () => {
    const site = calm();
    site.write({ turbidity: RISE }, site.now + 10 * HOUR).stream({ turbidity: [10] });
    expect(site.sent).toEqual(['turbidity firing confirmed @-1', 'turbidity resolved @0']);
    expect(site.episodes[0].endedAt).toBe(site.episodes[0].startedAt);
  });
});

describe('restarts', () => {
  it('carries a hold on', () => {
    const site = calm()
      .stream({ turbidity: [410] })
      .restart();
    expect(site.watch.state.isCold).toBe(false);
    expect(site.watch.openEpisodes()).toMatchObject([{ episode: { state: 'pending' } }]);
    site
      .wait(DAY)
      .restart()
      .stream({ turbidity: [10] });
    expect(site.sent).toEqual(['turbidity firing unconfirmed @8', 'turbidity resolved @96']);
  });

  it('gives agents a moment to catch up after our outage', () => {
    const held = () =>
      calm({}, { cadence: SECOND })
        .stream({ turbidity: [410] })
        .outage(1000)
        .mark();
    expect(
      held()
        .wait(5 * SECOND)
        .stream({ turbidity: [10] })
        .wait(DAY).sent,
    ).toEqual([]);
    expect(held().wait(DAY).sent).toEqual(['turbidity firing unconfirmed @14']);
  });
});

describe('a changed rule', () => {
  it('keeps an alert that still holds, without sending it again', () => {
    const site = calm()
      .stream({ turbidity: RISE })
      .restart({ when: { above: 20 } });
    site.stream({ turbidity: [24, 10] });
    expect(site.sent).toEqual(['turbidity firing confirmed @3', 'turbidity resolved @5']);
  });

  it.each([
    { when: { above: 100 } },
    { when: { below: 0 }, clear: 5 },
    { when: { below: -9 }, clear: -5 },
  ])('ends an alert that %j no longer covers', (rule) => {
    const site = calm()
      .stream({ turbidity: RISE })
      .restart(rule)
      .stream({ turbidity: [30] });
    expect(site.sent).toEqual(['turbidity firing confirmed @3', 'turbidity resolved @4']);
  });

  it('applies a new maxHold to a breach already held', () => {
    const site = calm()
      .stream({ turbidity: [410] })
      .restart({ maxHold: '15m' })
      .wait(DAY);
    expect(site.sent).toEqual(['turbidity firing unconfirmed @1']);
  });

  it.each([{ select: { metric: 'level' } }, { when: { silent: true } }])(
    'lets go of a held breach under %j',
    (rule) => {
      const site = calm()
        .stream({ turbidity: [410] })
        .restart(rule)
        .wait(DAY);
      expect([site.sent, site.watch.openEpisodes()]).toEqual([[], []]);
    },
  );
});
