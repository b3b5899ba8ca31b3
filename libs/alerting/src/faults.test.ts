import { describe, expect, it } from 'vitest';
import { DAY, MINUTE } from '#domain';
import { Site, flat, noisy, ramp, repeat } from '../rig.js';

const river = (rule: object = {}, options = {}) =>
  new Site({ preset: 'river', ...rule }, options).after({ turbidity: noisy(100, 10) });

describe('readings that are no measurement', () => {
  it.each([
    ['sentinel', -9999, {}],
    ['sentinel', -1, { sentinels: [-1] }],
    ['impossible', -300, {}],
  ])('reports a %s of %d as a fault, and never as an event', (check, value, sensor) => {
    const site = river({ when: { below: 5 }, sensor });
    site.stream({ turbidity: [...flat(30, value), ...noisy(3, 10)] }).wait(DAY);
    expect(site.sent).toEqual([`turbidity firing ${check} @0`, `turbidity resolved ${check} @32`]);
    expect(site.verdicts).toEqual(['sensor-fault']);
  });

  it('lets a series pass through a code in small steps', () => {
    const site = new Site().stream({ turbidity: [-990, -995, -999, -1003] });
    expect(site.episodes).toEqual([]);
  });

  it('resolves no event', () => {
    const site = river().stream({ turbidity: [14, 18, 22, 26, ...flat(20, -9999)] });
    expect(site.sent).toEqual(['turbidity firing confirmed @3', 'turbidity firing sentinel @4']);
  });

  it('cannot put off a held breach for ever', () => {
    const site = river({}, { cadence: MINUTE });
    site.upload({ turbidity: noisy(60, 10) }).upload({ turbidity: noisy(60, 10) });
    site
      .upload({ turbidity: noisy(60, 10) })
      .upload({ turbidity: [...noisy(59, 10), 900] })
      .mark();
    for (let i = 0; i < 5; i++) site.upload({ turbidity: flat(60, -9999) });
    expect(site.sent).toEqual([
      'turbidity firing sentinel @59',
      'turbidity firing unconfirmed @59',
    ]);
  });

  it('keeps one fault open for a code that keeps coming back', () => {
    const site = river().stream({ turbidity: repeat(10, [-9999, ...noisy(5, 10)]) });
    expect(site.sent).toEqual([
      'turbidity firing sentinel @0',
      'turbidity resolved sentinel @3',
      'turbidity firing sentinel @6',
    ]);
  });
});

describe('range', () => {
  it('reports a sensor pinned at its maximum, and still sends the spill', () => {
    const site = river().stream({ turbidity: flat(9, 4000) });
    expect(site.sent).toEqual(['turbidity firing range @2', 'turbidity firing unconfirmed @8']);
    expect(site.episodes[0].reasons).toContain(
      "4000 NTU is at or past the sensor's maximum of 4000",
    );
  });
});

describe('flat lines', () => {
  it('reports a frozen probe once, however long it lasts', () => {
    const site = river()
      .stream({ turbidity: flat(20, 10.2) })
      .upload({ turbidity: flat(4000, 10.2) });
    site.stream({ turbidity: noisy(3, 10) });
    expect(site.sent).toEqual([
      'turbidity firing flat-line @10',
      'turbidity resolved flat-line @4022',
    ]);
    expect(site.reasons[0]).toMatch(/^has read exactly 10.2 for 11 readings \(2.5 h\)/);
  });

  it('sends a spill while the fault is open', () => {
    const site = river().stream({ turbidity: [...flat(20, 10.2), ...noisy(6, 400)] });
    expect(site.sent).toEqual([
      'turbidity firing flat-line @10',
      'turbidity resolved flat-line @22',
      'turbidity firing unconfirmed @23',
    ]);
  });

  it('reports a probe that freezes below anything it has read', () => {
    const site = new Site({}).stream({ turbidity: [...noisy(300, 5), ...flat(20, 4)] });
    expect(site.episodes).toMatchObject([{ check: 'flat-line', state: 'firing' }]);
  });

  const day = (night: number) => [
    ...ramp(24, night, 20),
    ...ramp(24, 20, night),
    ...flat(48, night),
  ];
  it.each([
    ['a solar sensor at night', {}, repeat(3, day(0))],
    ['one with a dark offset', {}, repeat(3, day(-1.5))],
    ['an idle host', {}, [...noisy(100, 10), ...flat(200, 0.5)]],
    [
      'a host under its preset',
      { preset: 'host', roles: { cpu: 'turbidity' } },
      [...noisy(100, 10), ...flat(200, 10)],
    ],
    ['a value it rests at', { sensor: { restsAt: [10] } }, [...noisy(100, 10), ...flat(200, 10)]],
    ['a series that never changed', {}, flat(300, 10)],
    ['a coarse sensor', {}, [...repeat(10, [...flat(12, 10), ...flat(12, 11)]), ...flat(15, 11)]],
  ])('does not take %s for frozen', (_, rule, turbidity) => {
    expect(new Site(rule).stream({ turbidity }).episodes).toEqual([]);
  });
});

describe('erratic noise', () => {
  it('reports wild swings, and doubts a breach among them', () => {
    const site = river().stream({ turbidity: [...repeat(8, [22, -2]), 30, ...noisy(20, 10)] });
    expect(site.sent).toEqual(['turbidity firing erratic @7', 'turbidity resolved erratic @25']);
    expect(site.reasons.join()).toMatch(/the sensor looks faulty: swung back and forth 7 times/);
  });

  it('leaves a noisy storm alone', () => {
    const site = river().stream({ turbidity: [...ramp(20, 10, 90), ...repeat(10, [100, 80])] });
    expect(site.sent).toEqual(['turbidity firing confirmed @3']);
  });
});
