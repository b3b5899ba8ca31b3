import fc from 'fast-check';
import { expect, it } from 'vitest';
import { InputError, MAX_TIME, MIN_TIME } from '#domain';
import { rowsOf } from '../../../../test/support/parsed.js';
import { encodeWriteRequest, timeSeries } from '../../../../test/support/remote-write.js';
import { RemoteWriteParser } from './remote-write.js';

const parser = new RemoteWriteParser();
const good = timeSeries({ __name__: 'up', job: 'a' }, [5, 1]);
const goodRow = { metric: 'up', tags: { job: 'a' }, t: 5, v: 1 };

it('reads what a protobuf library writes, whatever it has seen before', () => {
  const name = fc.constantFrom('a', 'b', 'é', 'long'.repeat(40));
  const series = fc.record({
    metric: name,
    tags: fc.dictionary(name, name, { maxKeys: 2 }),
    samples: fc.array(
      fc.tuple(
        fc.integer({ min: MIN_TIME, max: MAX_TIME }),
        fc.double({ noNaN: true, noDefaultInfinity: true }).map((v) => v + 0),
      ),
      { maxLength: 3 },
    ),
  });
  fc.assert(
    fc.property(fc.array(series), (all) => {
      const body = encodeWriteRequest(
        all.map(({ metric, tags, samples }) =>
          timeSeries({ __name__: metric, ...tags }, ...samples),
        ),
      );
      expect(rowsOf(parser.parse(body))).toEqual({
        rows: all.flatMap(({ samples, ...names }) => samples.map(([t, v]) => ({ ...names, t, v }))),
        errors: [],
      });
    }),
  );
});

it('leaves out what is no reading, and counts all of that but stale markers', () => {
  const extra = [Buffer.from([8, 1])];
  const body = encodeWriteRequest(
    [
      timeSeries({ __name__: 'gone' }, [1, 1234.5], [2, NaN], [3, -Infinity]),
      { ...timeSeries({ __name__: 'up', job: 'a', empty: '' }, [5, 1]), exemplars: extra },
      { ...timeSeries({ __name__: 'latency' }), histograms: extra },
    ],
    extra,
  );
  body.writeBigUInt64LE(
    0x7ff0000000000002n,
    body.indexOf(Buffer.from(Float64Array.of(1234.5).buffer)),
  );
  const parsed = parser.parse(body);
  expect(rowsOf(parsed)).toEqual({ rows: [goodRow], errors: [] });
  expect([parsed.leftOut, parsed.batch.series.length]).toEqual([3, 1]);
});

it.each([
  [timeSeries({ job: 'a' }, [1, 1]), 'it has no __name__ label'],
  [{ ...good, labels: [...good.labels, good.labels[1]] }, 'tag "job" is given twice'],
  [timeSeries({ __name__: 'm' }, [2 ** 52, 1]), 'outside the years 1 to 9999'],
])('refuses a bad series and keeps its neighbours: %#', (bad, cause) => {
  expect(rowsOf(parser.parse(encodeWriteRequest([good, bad, good])))).toEqual({
    rows: [goodRow, goodRow],
    errors: [expect.stringMatching(`^2: .*${cause}`)],
  });
});

it('refuses a body that is cut short, and never fails otherwise on a damaged one', () => {
  const body = encodeWriteRequest([good, good]);
  expect(() => parser.parse(body.subarray(0, -1))).toThrow('not a protobuf WriteRequest');
  fc.assert(
    fc.property(fc.nat(body.length - 1), fc.nat(255), (at, byte) => {
      try {
        const { rows } = rowsOf(parser.parse(Buffer.from(body.with(at, byte))));
        expect(rows.every(({ t, v }) => Number.isInteger(t) && Number.isFinite(v))).toBe(true);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }),
    { numRuns: 500 },
  );
});
