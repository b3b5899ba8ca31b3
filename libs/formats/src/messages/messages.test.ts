import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { formatSeries } from '#domain';
import { rowsOf } from '../../../../test/support/parsed.js';
import { Arrivals, MessageReader, TopicTemplate, kafkaTopicNames } from './index.js';

const NOW = Date.UTC(2024, 9, 27, 1, 31);

function read(
  payloads: (string | Buffer)[],
  { template = 'r/{station}/+', topic = 'r/mill/level', isRetained = false, ...options } = {},
) {
  const meaning = new TopicTemplate(template).match(topic);
  const messages = payloads.map((text) => ({
    topic,
    meaning,
    payload: Buffer.from(text),
    arrived: NOW,
    isRetained,
  }));
  const [{ parsed, stored, skipped, error }] = new MessageReader(options).read(messages);
  const rows = rowsOf(parsed).rows.map(
    (row) => `${formatSeries(row)} ${row.v} @${row.t === NOW ? 'now' : row.t}`,
  );
  return { rows, stored, skipped, error };
}

const NAMED = { template: 'r/{station}/{metric}' };
const STATION = { template: 'r/{station}/level' };

describe('payloads', () => {
  it.each([
    [' 1.5\n', NAMED, ['level{station=mill} 1.5 @now']],
    ['"-2"', STATION, ['level{station=mill} -2 @now']],
    ['ON\0', { ...STATION, metric: 'pump' }, ['pump{station=mill} 1 @now']],
    ['1', {}, ['level{station=mill, topic=r/mill/level} 1 @now']],
    ['1', { template: 'r/mill/level' }, ['level{topic=r/mill/level} 1 @now']],
    ['1', { template: 'r/mill/level', tags: { site: 'a' } }, ['level{site=a} 1 @now']],
    [
      '{"value": 2, "raw": "3", "unit": "m", "ts": 1700000000.5}',
      NAMED,
      ['level{station=mill} 2 @1700000000500', 'level_raw{station=mill} 3 @1700000000500'],
    ],
    [
      '{"a": {"b": true, "value": 2}, "c": null, "d": [1]}',
      STATION,
      ['a_b{station=mill} 1 @now', 'a{station=mill} 2 @now'],
    ],
    [
      '{"device": 7, "station": "x", "v": 1}',
      STATION,
      ['v{device=7, exported_station=x, station=mill} 1 @now'],
    ],
    [
      '[{"metric": "m", "timestamp": 5, "value": 1, "tags": {"a": "b"}}]',
      {},
      ['m{a=b, station=mill} 1 @5000'],
    ],
    [
      '{"name": "cpu", "fields": {"idle": 9}, "tags": {"host": "a"}, "timestamp": 1700000000123000000}',
      {},
      ['cpu_idle{host=a, station=mill} 9 @1700000000123'],
    ],
    [
      '{"kind": "ph", "id": {"n": "p1"}, "at": "2023-11-14T23:13:20+01:00", "value": 7}',
      { ...STATION, metricKey: 'kind', tagKeys: ['id_n'], timeKey: 'at' },
      ['ph{id_n=p1, station=mill} 7 @1700000000000'],
    ],
    // The second 02:30 of that night.
    [
      '{"Time": "2024-10-27T02:30:00", "v": 1}',
      { ...STATION, timezone: 'Europe/Berlin' },
      [`v{station=mill} 1 @${NOW - 60_000}`],
    ],
    ['{"time": 1234, "v": 1}', { ...STATION, useArrivalTime: true }, ['v{station=mill} 1 @now']],
    [
      'm,a=b v=1 1700000000\nm,a=b v=2',
      { precision: 's' },
      ['m_v{a=b, station=mill} 1 @1700000000000', 'm_v{a=b, station=mill} 2 @now'],
    ],
    ['m value=1', { template: '#' }, ['m{topic=r/mill/level} 1 @now']],
  ])('reads %j with %j', (payload, options, rows) => {
    expect(read([payload], options)).toEqual({ rows, stored: 1, skipped: 0, error: undefined });
  });

  it.each([
    ['', 'is not a number'],
    ['online', '"online" is not a number'],
    ['1e999', 'is not a number'],
    [Buffer.of(0xff), 'not UTF-8'],
    ['{"a":', 'not valid JSON'],
    ['{"state": "idle"}', 'holds no numbers'],
    ['[1]', 'not a JSON object'],
    ['{"a": {"b": 1}, "a_b": 2}', 'both named "a_b"'],
    ['{"time": "2024-01-01T00:00:00", "v": 1}', 'Set timezone'],
    ['{"time": "2024-13-01T00:00:00Z", "v": 1}', 'neither an epoch count nor ISO'],
    ['{"time": 1234, "v": 1}', 'useArrivalTime'],
    ['m value=1 1700000000', 'Set precision'],
    ['m value=x', 'line 1'],
    ['{"a":'.repeat(20_000) + '1' + '}'.repeat(20_000), 'too long'],
    [JSON.stringify(Object.fromEntries(Array(10_001).fill(1).entries())), 'too many series'],
    ['1'.padEnd(2 ** 20 + 1), 'over 1 MiB'],
  ])('skips poison %# and keeps its neighbours', (payload, cause) => {
    const { rows, ...counts } = read(['1', payload, '2']);
    expect(counts).toEqual({ stored: 2, skipped: 1, error: expect.stringContaining(cause) });
    expect(rows).toHaveLength(2);
  });

  it('sets a burst of one series apart in time', () => {
    expect(read(['1', '2', '3'], NAMED).rows.map((row) => row.split('@')[1])).toEqual([
      'now',
      `${NOW + 1}`,
      `${NOW + 2}`,
    ]);
  });

  it('gives no time twice when a burst is spread over partitions that are read in turn', () => {
    const arrivals = new Arrivals();
    const times = [2, 2, 3, 5000, 0, 0, 0, 2, 1000].map((arrived) =>
      arrivals.timeFor('a', arrived),
    );
    expect(times).toEqual([2, 3, 4, 5000, 0, 1, 5, 6, 1000]);
  });

  it('takes from a retained message only what has its own time', () => {
    const { rows } = read(['1', '{"value": 2, "ts": 1700000000}'], { ...NAMED, isRetained: true });
    expect(rows).toEqual(['level{station=mill} 2 @1700000000000']);
  });

  it('either stores or skips any payload', () => {
    const key = fc.constantFrom(
      'metric',
      'value',
      'time',
      'tags',
      'fields',
      'name',
      'device',
      '__proto__',
      '',
    );
    const json = fc.object({ key, maxDepth: 2 }).map((object) => JSON.stringify(object));
    fc.assert(
      fc.property(fc.oneof(json, fc.json(), fc.string()), (payload) => {
        const { stored, skipped } = read([payload]);
        expect(stored + skipped).toBe(1);
      }),
      { numRuns: 500 },
    );
  });
});

describe('topics', () => {
  it.each([
    ['a/{x}/#', 'a/+/#', 'a/1', { x: '1' }],
    ['a/{x}/#', 'a/+/#', 'a/1/2/3', { x: '1' }],
    ['/{x}/+', '/+/+', '/1/2', { x: '1' }],
    ['a/{x}', 'a/+', 'a/1/2', undefined],
    ['a/{x}', 'a/+', 'b/1', undefined],
  ])('%s subscribes to %s, and reads %s', (text, filter, topic, tags) => {
    const template = new TopicTemplate(text);
    expect([template.filter, template.match(topic)?.tags]).toEqual([filter, tags]);
  });

  it('offers Kafka only names that it allows, and a plain name as it is', () => {
    expect(kafkaTopicNames('sw.', 'air_temp').next().value).toBe('sw.air_temp');
    const metric = fc.oneof(
      fc.string({ unit: 'grapheme', minLength: 1 }),
      fc.constantFrom('.', '..', '__a', ' _a', 'a'.repeat(250)),
    );
    fc.assert(
      fc.property(metric, (name) => {
        for (const topic of kafkaTopicNames('', name))
          expect(topic).toMatch(/^(?!__|\.\.?$)[\w.-]{1,249}$/);
      }),
    );
  });
});
