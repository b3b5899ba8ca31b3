import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { MINUTE, SECOND } from '#domain';
import { Site, flat, knowledgeOf, readingsOf, repeat, seriesOf } from '../../rig.js';
import { type Change, Watch } from '../index.js';

const RULE = {
  select: {},
  when: { fault: { method: 'bands', repairs: { serious: 'Move a VM away' } } },
};
const host = (fields = {}) =>
  new Site({ ...RULE, ...fields }, { cadence: MINUTE }).after({
    cpu: flat(20, 10),
    memory: flat(20, 10),
  });
const busy = (memory: number[]) => ({ cpu: flat(memory.length, 10), memory });

describe('a fault rule', () => {
  it('sends a serious state that lasts, under the metric behind it and with its repair', () => {
    const site = host().stream(busy([...flat(5, 90), ...flat(12, 10)]));
    expect(site.sent).toEqual(['memory firing confirmed @2', 'memory resolved @14']);
    expect(site.episodes).toMatchObject([
      { class: 'serious', repair: 'Move a VM away', metrics: ['memory'], value: 90 },
    ]);
  });

  it('raises nothing for a minor state, and records a brief fault as a glitch', () => {
    const site = host().stream(busy([...flat(10, 50), 90, 90, ...flat(5, 10)]));
    expect(site.sent).toEqual([]);
    expect(site.verdicts).toEqual(['glitch']);
  });

  it('sends a flickering fault once', () => {
    expect(host().stream(busy(repeat(30, [90, 10, 10]))).sent).toEqual([
      'memory firing confirmed @6',
    ]);
  });

  it('sends a serious ratio at once, and nothing for a steady host, which is minor', () => {
    const site = host({ when: { fault: { method: 'ratio-bins' } } }).stream(
      busy([10, -15, 10, 90, 90]),
    );
    expect(site.sent).toEqual(['memory firing confirmed @3']);
  });

  it('waits as long as `for` says', () => {
    expect(host({ for: '0s' }).stream(busy([90])).sent).toEqual(['memory firing confirmed @0']);
    expect(host({ for: '5m' }).stream(busy(flat(9, 90))).sent).toEqual([
      'memory firing confirmed @5',
    ]);
  });

  it('sends the fault that a source showed just before it went quiet', () => {
    expect(
      host()
        .stream(busy([90]))
        .skip(30).sent,
    ).toEqual(['memory firing unconfirmed @10']);
  });

  it('waits for a metric that stops only once, and takes it back', () => {
    const site = host({ for: '0s' }).stream({ cpu: [90] });
    expect(site.wait(29 * SECOND).sent).toEqual([]);
    site.stream({ cpu: flat(10, 10) }).stream(busy([10, 90]), { separately: true });
    expect(site.sent).toEqual([
      'cpu firing confirmed @0.5',
      'cpu resolved @10',
      'memory firing confirmed @12',
    ]);
  });

  it('keeps waiting rows and open alerts across a restart', () => {
    const site = host().stream(busy([90, 90]));
    site
      .write({ cpu: [10] }, site.next)
      .restart()
      .write({ memory: [90] }, site.next);
    site.next += MINUTE;
    expect(site.restart().stream(busy(flat(10, 10))).sent).toEqual([
      'memory firing confirmed @1',
      'memory resolved @12',
    ]);
  });

  it('finds what a replay finds, however the readings are split into requests', () => {
    const level = fc.constantFrom(10, 10, 10, 50, 90);
    const upload = fc.record({
      rows: fc.array(fc.tuple(level, level), { minLength: 1 }),
      separately: fc.boolean(),
    });
    const summary = (changes: Change[]) =>
      new Map(
        changes.map(({ series, episode: { startedAt, endedAt, verdict } }) => [
          startedAt,
          [series.metric, verdict, endedAt],
        ]),
      );
    fc.assert(
      fc.property(fc.array(upload), (uploads) => {
        const rule = { ...RULE, maxHold: '1h' };
        const site = host(rule);
        const start = site.next;
        const column = (rows: number[][], i: number) => rows.map((row) => row[i]);
        for (const { rows, separately } of uploads)
          site.upload({ cpu: column(rows, 0), memory: column(rows, 1) }, { separately });

        const rows = uploads.flatMap((one) => one.rows);
        const watch = new Watch(
          knowledgeOf(rule),
          ['cpu', 'memory'].map((metric, id) => seriesOf(metric, id)),
        );
        watch.warm(watch.members.map(() => readingsOf(flat(20, 10), start - 20 * MINUTE, MINUTE)));
        const replayed: Change[] = [];
        watch.replay(
          watch.members.map((member, i) => ({
            member,
            readings: readingsOf(column(rows, i), start, MINUTE),
          })),
          (change) => replayed.push(change),
        );
        expect(summary(site.changes)).toEqual(summary(replayed));
      }),
    );
  });
});
