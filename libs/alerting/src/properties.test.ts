import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE, SECOND, episodeSchema } from '#domain';
import { type Columns, Site, knowledgeOf, noisy, readingsOf, seriesOf } from '../rig.js';
import { column, tame } from '../timelines.js';
import { type Change, Watch } from './index.js';

const START = Date.UTC(2024, 5, 1);
const cadences = fc.constantFrom(100, SECOND, MINUTE, 15 * MINUTE, 90 * MINUTE);
const durations = fc.constantFrom('0s', '3s', '10m', '2h');
const wild = fc.oneof(
  tame,
  fc.constantFrom(1e308, -1e308, Number.MAX_VALUE, 5e-324, 0, -9999, 4000),
  fc.double({ noNaN: true, noDefaultInfinity: true }),
);

const columns = (values: fc.Arbitrary<number>) =>
  fc.record({ turbidity: column(values), level: column(values), temperature: column(values) });

const change = { by: 10, within: '1h' };
const rules = fc.record(
  {
    when: fc.constantFrom(
      { above: 25 },
      { above: 1e308 },
      { below: 5 },
      { outside: [5, 25] },
      { rises: change },
      { falls: change },
      { anomaly: true },
      { silent: true },
      { silent: '0s' },
    ),
    select: fc.constant({}),
    preset: fc.constant('river'),
    maxHold: durations,
    clearFor: durations,
    sensor: fc.constant({ twin: { metric: 'level', tolerance: 2 } }),
    overrides: durations.map((duration) => [{ metric: 'level', for: duration }]),
  },
  { requiredKeys: ['when'] },
);

function replay(rule: object, data: Columns, cadence: number, untilMs: number): Change[] {
  const source = Object.keys(data).map((metric, id) => seriesOf(metric, id));
  const watch = new Watch(knowledgeOf(rule), source);
  const changes: Change[] = [];
  const onChange = (one: Change) => {
    if (changes.push(one) > 10_000) throw new Error('the clock never stops');
  };
  const parts = watch.members.map((member) => ({
    member,
    readings: readingsOf(data[member.series.metric], START, cadence),
  }));
  watch.replay(parts, onChange);
  watch.runClock(untilMs, onChange);
  return changes;
}

const cut = (data: Columns, from: number, to?: number) =>
  Object.fromEntries(Object.entries(data).map(([metric, v]) => [metric, v.slice(from, to)]));

describe('any timeline', () => {
  it('is judged live, across a restart, as it is replayed', () => {
    fc.assert(
      fc.property(
        rules,
        columns(tame),
        cadences,
        fc.integer({ min: 1, max: 100 }),
        (rule, data, cadence, at) => {
          const site = new Site(rule, { cadence, start: START });
          site
            .stream(cut(data, 0, at))
            .restart()
            .stream(cut(data, at))
            .wait(DAY);
          expect(site.changes).toEqual(replay(rule, data, cadence, site.now));
        },
      ),
    );
  });

  it('keeps its earlier decisions when the future is cut off', () => {
    fc.assert(
      fc.property(rules, columns(tame), cadences, fc.nat(150), (rule, data, cadence, count) => {
        const past = replay(rule, cut(data, 0, count), cadence, START + count * cadence);
        expect(replay(rule, data, cadence, Infinity).slice(0, past.length)).toEqual(past);
      }),
    );
  });

  it('gives only well-formed episodes, and leaves none held', () => {
    fc.assert(
      fc.property(rules, columns(wild), cadences, (rule, data, cadence) => {
        const changes = replay(rule, data, cadence, Infinity);
        const states = new Map<string, string>();
        for (const { series, episode } of changes) {
          episodeSchema.parse(episode);
          states.set(`${series.id} ${episode.startedAt} ${episode.condition}`, episode.state);
        }
        const reasons = changes.flatMap(({ episode }) => episode.reasons);
        expect(reasons.filter((text) => /NaN|Infinity|undefined|-[\d.]+ ms/.test(text))).toEqual(
          [],
        );
        expect([...states.values()]).not.toContain('pending');
      }),
      { numRuns: 300 },
    );
  });

  it('sends a breach that persists by maxHold, whatever came before', () => {
    const breach = fc.array(fc.double({ min: 26, max: 1e308, noNaN: true }), { minLength: 12 });
    const holds = fc.constantFrom({}, { maxHold: '3s' }, { maxHold: '2h' });
    fc.assert(
      fc.property(columns(wild), breach, holds, cadences, (data, values, hold, cadence) => {
        const turbidity = [...data.turbidity, ...noisy(8, 10), ...values];
        const from = START + (turbidity.length - values.length) * cadence;
        const longest = Math.max(2 * HOUR, 2 * cadence);
        const by = from + ('maxHold' in hold && hold.maxHold === '3s' ? 3 * SECOND : longest);
        const changes = replay(
          { preset: 'river', ...hold },
          { ...data, turbidity },
          cadence,
          Infinity,
        );
        const last = changes.findLast(({ announce, episode }) => announce && !episode.check)!;
        expect(last.episode.state).toBe('firing');
        expect(last.episode.notifiedAt).toBeLessThanOrEqual(by);
      }),
    );
  });
});
