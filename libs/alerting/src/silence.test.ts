import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE, SECOND } from '#domain';
import { Site, flat, repeat } from '../rig.js';

const rule = { select: {}, when: { silent: true } };
const all = (count: number) => ({
  level: flat(count, 1),
  ph: flat(count, 7),
  temp: flat(count, 9),
});
const reporting = (extra = {}, cadence = MINUTE) =>
  new Site({ ...rule, ...extra }, { cadence }).stream(all(10), { separately: true }).mark();

describe('silence', () => {
  it('is one alert for a whole source, ended once', () => {
    const site = reporting().skip(100).stream(all(10), { separately: true });
    expect(site.sent).toEqual(['level firing confirmed @2', 'level resolved @100']);
    expect(site.reasons).toEqual([
      'nothing has arrived from the whole source (level, ph, temp) for 3 min, where 1 min is usual',
    ]);
  });

  it('names the one series that stopped', () => {
    const site = reporting().stream({ level: flat(20, 1), temp: flat(20, 9) });
    expect(site.sent).toEqual(['ph firing confirmed @2']);
    expect(site.reasons[0]).toMatch(/^nothing has arrived from ph for 3 min/);
  });

  it('alerts anew on a series that does not come back with the rest', () => {
    const site = reporting()
      .skip(10)
      .stream({ level: flat(20, 1), temp: flat(20, 9) });
    expect(site.sent).toEqual([
      'level firing confirmed @2',
      'level resolved @10',
      'ph firing confirmed @13',
    ]);
  });

  it('is not ended by a slower series that was only between readings', () => {
    const battery = repeat(5, [12, ...flat(59, NaN)]);
    const site = new Site(rule, { cadence: MINUTE }).after({ level: flat(300, 1), battery });
    site.stream({ level: flat(10, 1), battery });
    expect(site.sent).toEqual(['level firing confirmed @12']);
    expect(site.reasons[0]).toMatch(/from level for/);
  });

  it('takes a fixed duration, and allows a fast series at least 30 s without one', () => {
    expect(reporting({ when: { silent: '10m' } }).wait(DAY).sent).toEqual([
      'level firing confirmed @9',
    ]);
    expect(reporting({}, SECOND).wait(DAY).sent).toEqual(['level firing confirmed @29']);
  });

  it('judges an hourly uploader by its uploads', () => {
    const site = new Site(rule, { cadence: MINUTE });
    for (let i = 0; i < 6; i++) site.upload(all(60));
    expect(site.mark().wait(DAY).sent).toEqual(['level firing confirmed @179']);
  });

  it('is not ended by a resend', () => {
    const site = reporting().wait(HOUR);
    site.write(all(5), site.next - 5 * MINUTE);
    expect(site.sent).toEqual(['level firing confirmed @2']);
  });

  it('does not count our own outage', () => {
    const site = reporting().outage(100).stream(all(5));
    expect(site.sent).toEqual([]);
    expect(site.outage(100).mark().wait(DAY).sent).toEqual(['level firing confirmed @2']);
  });

  it('goes on counting after each restart', () => {
    const site = reporting({ when: { silent: '1h' } });
    for (let i = 0; i < 5; i++) site.skip(25).outage(2);
    expect(site.sent).toEqual(['level firing confirmed @63']);
  });

  it('counts afresh after an outage that cost a reading', () => {
    const site = reporting({ when: { silent: '20m' } }, 15 * MINUTE).wait(14 * MINUTE);
    expect(site.outage(1).stream(all(3)).sent).toEqual([]);
  });

  it('ends on retiring, until the source reports again', () => {
    const site = reporting().skip(10).restart();
    const retiredAt = site.now;
    site.record(site.watch.retire(() => retiredAt, site.now));
    expect(site.reasons.at(-1)).toBe('the source was retired');
    site.skip(100).stream(all(1));
    site.record(site.watch.retire(() => retiredAt, site.now)).wait(DAY);
    expect(site.sent).toEqual([
      'level firing confirmed @2',
      'level resolved @9',
      'level firing confirmed @113',
    ]);
  });

  it.each([
    [0, ['level firing confirmed @180']],
    [2 * DAY, []],
  ])('expects a series last heard %d ms before the rule only if that is lately', (ago, sent) => {
    const site = new Site(rule, { cadence: MINUTE }).import(all(10));
    const { watch } = site;
    site.now = site.next + ago;
    site.warm();
    watch.expect(() => site.now);
    expect(site.wait(DAY).sent).toEqual(sent);
  });
});
