// Damages good input for every parser of ours. It must give storable readings or a refusal, and nothing else.
import fc from 'fast-check';
import { expect, it } from 'vitest';
import {
  type Batch,
  InputError,
  MAX_TIME,
  MIN_TIME,
  importOptionsSchema,
  seriesKey,
} from '#domain';
import { encodeWriteRequest, timeSeries } from '../../../test/support/remote-write.js';
import { hostFor } from './file/testing.js';
import * as formats from './index.js';

const RUNS = Number(process.env.FUZZ_RUNS ?? 100);
const CHARACTERS = Array.from('\0\n\r\t ,;="\'\\#%{}[]:-+.eEZT?é\uFEFF\u2028');
const NUMBERS = [
  '1e999',
  '-1e-999',
  '9'.repeat(30),
  'NaN',
  '0000',
  '24:00',
  '-25:99',
  '2024-02-30',
];
const NAMES = ['null', '\\ud800', '\\u0000', '__proto__', 'constructor', '""', 'x'.repeat(1100)];
const WORDS = [...CHARACTERS, ...NUMBERS, ...NAMES].map((word) => [...Buffer.from(word)]);

/** A few cuts, copies, stray words and stray bytes. */
function damaged(good: string | Uint8Array) {
  const bytes = [...Buffer.from(good)];
  const place = fc.noBias(fc.nat(bytes.length));
  const copy = fc.tuple(place, fc.nat(60)).map(([at, length]) => bytes.slice(at, at + length));
  const insert = fc.oneof(
    fc.noBias(fc.constantFrom(...WORDS)),
    fc.array(fc.noBias(fc.nat(255)), { maxLength: 3 }),
    copy,
  );
  const cut = fc.constantFrom(0, 1, 2, 4, 12, 'as many as are put in');
  return fc.array(fc.tuple(place, cut, insert), { minLength: 1, maxLength: 4 }).map((edits) => {
    const out = [...bytes];
    for (const [at, n, put] of edits)
      out.splice(at, typeof n === 'number' ? n : put.length, ...put);
    return Buffer.from(out);
  });
}

async function checkBatch({ series, index, t, v, length }: Batch) {
  for (let i = 0; i < length; i++) {
    const { metric, tags, key } = series[index[i]];
    expect(() => expect(seriesKey(metric, tags).key).toBe(key)).not.toThrow();
    expect(Number.isInteger(t[i]) && t[i] >= MIN_TIME && t[i] <= MAX_TIME, `${t[i]}`).toBe(true);
    expect(Number.isFinite(v[i])).toBe(true);
  }
}

async function* once(bytes: Buffer) {
  yield bytes;
}

const options = importOptionsSchema.parse({ timezone: 'Europe/Berlin' });
const file = (bytes: Buffer) => formats.readFile(once(bytes), options, hostFor(checkBatch));
const table = (bytes: Buffer) => formats.readDataTable(once(bytes));
const influx = new formats.LineParser();
const putLines = new formats.PutLineParser();
const put = new formats.PutParser();
const remote = new formats.RemoteWriteParser();

async function message(payload: Buffer) {
  const meaning = new formats.TopicTemplate('r/{station}/+').match('r/mill/level')!;
  const one = { topic: 'r/mill/level', meaning, payload, arrived: 1.7e12, isRetained: false };
  for (const { parsed } of new formats.MessageReader({}).read([one]))
    await checkBatch(parsed.batch);
}

const LINES =
  'h2o,at=mill\\ weir level=1.5,note="low",ok=t 1706695200000000000\nm value=-2i 1706695300000000000\n';
const PUTS = 'put a.b 1706695200 -9 host=x%20y\nput a.b 1706696100000 2.5e1 host=x k=v\n';
const POINTS =
  '[{"metric":"m","timestamp":1706695200,"value":1.5,"tags":{"a":"b"}},{"metric":"m","timestamp":1706695201,"value":"2","tags":{"a":"b"}}]';
const ARFF = `@relation r\n@attribute 'rain mm' real\n@attribute k {a,b}\n@attribute when date "dd/MM/yyyy HH:mm"\n@data\n1.5,a,'01/02/2024 10:00'\n{0 2,2 '01/02/2024 11:00'}\n`;

it.each<[string, (bytes: Buffer) => Promise<unknown>, string | Uint8Array]>([
  ['Influx lines', (b) => checkBatch(influx.parse(b, { nowMs: 1 }).batch), LINES],
  ['OpenTSDB lines', (b) => checkBatch(putLines.parse(b).batch), PUTS],
  ['OpenTSDB JSON', (b) => checkBatch(put.parse(b).parsed.batch), POINTS],
  [
    'remote write',
    (b) => checkBatch(remote.parse(b).batch),
    encodeWriteRequest([timeSeries({ __name__: 'up', job: 'a' }, [5, 1], [1.7e12, 2])]),
  ],
  ['a JSON message', message, '{"time":"2024-01-31T10:00:00Z","level":1.5,"pump":{"on":true}}'],
  ['a message of lines', message, LINES],
  [
    'a wide CSV file',
    file,
    'time,a (m),a_flag,b\n2024-01-31 10:00,1.5,P,2\n2024-01-31 10:15,-9999,A,3\n',
  ],
  [
    'a long CSV file',
    file,
    'metric,station,time,value\nlevel,"mill",1706695200,1\nflow,weir,1706695260,2\n',
  ],
  [
    'a German CSV file',
    file,
    'Datum;Zeit;Pegel\r\n27.10.2024;02:30;1,5\r\n27.10.2024;02:00;1.002,5\r\n',
  ],
  [
    'a file in columns',
    file,
    'year month day  level\n2024     1  30    1.5\n2024     1  31    2.5\n',
  ],
  [
    'an RDB file',
    file,
    '#  7  00060  Discharge, cfs\nagency_cd\tsite_no\tdatetime\ttz_cd\t7_00060\t7_00060_cd\n5s\t15s\t20d\t6s\t14n\t10s\nUSGS\t01\t2023-11-05 01:45\tEDT\t12\tP\n',
  ],
  [
    'a TOA5 file',
    file,
    '"TOA5","Weir","CR300"\n"TIMESTAMP","RECORD","Sap"\n"TS","RN","m"\n"","","Avg"\n"2024-01-31 09:45:00",7,1\n"2024-01-31 10:00:00",8,"NAN"\n',
  ],
  [
    'an NDBC file',
    file,
    '#YY  MM DD hh mm WVHT\n#yr  mo dy hr mn    m\n2024 01 31 10 15   MM\n2024 01 31 10 00  1.5\n',
  ],
  ['an SRML file', file, '94255\t2019\t1000\t0\n365\t5\t99\t12\n365\t2400\t1.5\t11\n'],
  ['an ARFF file', file, ARFF],
  ['a file of Influx lines', file, LINES],
  ['a file of OpenTSDB lines', file, PUTS],
  ['an ARFF table', table, ARFF],
  ['a CSV table', table, 'cpu;memory;class\n1,5;2;ok\n?;3;"leak"\n'],
])('survives damage to %s', async (_, parse, good) => {
  await parse(Buffer.from(good));
  const property = fc.asyncProperty(damaged(good), async (bytes) => {
    try {
      await parse(bytes);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      expect(error.message.length).toBeLessThan(2000);
    }
  });
  await fc.assert(property, { numRuns: RUNS });
});
