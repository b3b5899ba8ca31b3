// Each way in, and Kafka out: readings for each CPU-second of all our processes, Postgres included.
import { strictEqual } from 'node:assert';
import { connect } from 'node:net';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectAsync } from 'mqtt';
import { compressSync } from 'snappy';
import { seededRandom } from '#algorithms';
import type { Connector, Tags } from '#domain';
import { freePort } from '../../apps/cli/src/up/ports.js';
import { startKafka, startMosquitto } from '../../test/support/brokers.js';
import { encodeWriteRequest, timeSeries } from '../../test/support/remote-write.js';
import { startStillwell } from '../../test/support/stillwell.js';
import { Api, send } from '../api.js';
import { SCALE } from './load.js';
import { cpuSeconds, report, timed } from './measure.js';
import { pour } from './pour.js';
import { startVictoriaMetrics } from './victoria-metrics.js';

const SERIES = 1000;
const SNAPPY = { 'content-encoding': 'snappy', 'content-type': 'application/x-protobuf' };

interface Point {
  metric: string;
  timestamp: number;
  value: number;
  tags: Tags;
}

const NAMES = Array.from({ length: SERIES }, (_, s) => ({
  metric: `node_load${s % 10}`,
  tags: { instance: `host-${Math.floor(s / 10)}:9100`, job: 'node', region: 'north' },
}));
let step = 0;

/** Random walks with two decimals, carrying on in time from call to call. */
function bodiesOf<Body>(readings: number, each: number, encode: (points: Point[]) => Body): Body[] {
  const random = seededRandom(`protocols ${step}`);
  const levels = NAMES.map(() => 100 * random());
  const point = (): Point => ({
    ...NAMES[step % SERIES],
    value: Number((levels[step % SERIES] += random() - 0.5).toFixed(2)),
    timestamp: 1_700_000_000_000 + 10_000 * Math.floor(step++ / SERIES),
  });
  return Array.from({ length: Math.ceil((readings * SCALE) / each) }, () =>
    encode(Array.from({ length: each }, point)),
  );
}

const toRemoteWrite = (points: Point[]) =>
  compressSync(
    encodeWriteRequest(
      points.map(({ metric, tags, timestamp, value }) =>
        timeSeries({ __name__: metric, ...tags }, [timestamp, value]),
      ),
    ),
  );
const toPutLine = ({ metric, timestamp, value, tags }: Point) =>
  `put ${metric} ${timestamp} ${value} ${Object.entries(tags)
    .map((pair) => pair.join('='))
    .join(' ')}\n`;

/** The time is that of `work`. The CPU also covers `finish`. */
async function measure(
  label: string,
  readings: number,
  pid: number,
  work: () => Promise<unknown>,
  finish: () => Promise<unknown>,
) {
  // Making the bodies blocks this process, which must now notice any connection closed meanwhile.
  await sleep(100);
  const before = cpuSeconds(pid);
  const [ms] = await timed(work);
  await finish();
  const rate = (seconds: number) =>
    Number((readings / seconds).toPrecision(3)).toLocaleString('en-US');
  report(label, `${rate(cpuSeconds(pid) - before)} a CPU-second, ${rate(ms / 1000)} a second`);
}

const measureUs = (api: Api, label: string, readings: number, work: () => Promise<unknown>) =>
  measure(label, readings, api.server.pid('supervisor'), work, () => api.packed());

async function agents(api: Api, telnetPort: number): Promise<void> {
  const ours = { authorization: `Bearer ${api.server.token}` };
  const victoria = await startVictoriaMetrics();
  try {
    // Neither is timed while it makes the series, nor we while our code is compiled.
    const warmUp = bodiesOf(5e5, 500, toRemoteWrite);
    await pour(`${api.server.url}/api/v1/write`, warmUp, { ...ours, ...SNAPPY });
    await pour(`${victoria.url}/api/v1/write`, warmUp, SNAPPY);
    await Promise.all([api.packed(), send(`${victoria.url}/internal/force_flush`)]);
    for (const [readings, each] of [
      [4e6, 500],
      [4e6, 2000],
      [8e6, 10_000],
    ]) {
      const bodies = bodiesOf(readings, each, toRemoteWrite);
      const count = bodies.length * each;
      await measureUs(api, `Remote write, ${each} a request`, count, () =>
        pour(`${api.server.url}/api/v1/write`, bodies, { ...ours, ...SNAPPY }),
      );
      const flush = () => send(`${victoria.url}/internal/force_flush`);
      await measure(
        '  VictoriaMetrics',
        count,
        victoria.pid,
        () => pour(`${victoria.url}/api/v1/write`, bodies, SNAPPY),
        flush,
      );
    }
  } finally {
    await victoria.stop();
  }

  const json = bodiesOf(1e6, 5000, (points) => Buffer.from(JSON.stringify(points)));
  await measureUs(api, 'OpenTSDB JSON, 5000 a request', json.length * 5000, () =>
    pour(`${api.server.url}/api/put`, json, ours),
  );
  const singles = bodiesOf(30_000, 1, ([point]) => Buffer.from(JSON.stringify(point)));
  await measureUs(api, 'OpenTSDB JSON, 1 a request, 64 connections', singles.length, () =>
    pour(`${api.server.url}/api/put`, singles, ours, 64),
  );
  const lines = bodiesOf(2e6, 5000, (points) => Buffer.from(points.map(toPutLine).join('')));
  await measureUs(api, 'OpenTSDB telnet, one connection', lines.length * 5000, async () => {
    strictEqual(await text(Readable.from(lines).pipe(connect(telnetPort, '127.0.0.1'))), '');
  });
}

/** Adds a connector, and gives a function that waits until it has stored a number of messages. */
async function addConnector(api: Api, settings: object) {
  const { id } = await api.call<Connector>('/api/v1/connectors', JSON.stringify(settings));
  const reach = async (count: number) => {
    for (;;) {
      const { status } = await api.call<Connector>(`/api/v1/connectors/${id}`);
      if (status.lastError) throw new Error(status.lastError);
      if (status.connected && status.stored >= count) return;
      await sleep(200);
    }
  };
  await reach(0);
  return reach;
}

async function mqtt(api: Api): Promise<void> {
  const broker = await startMosquitto();
  try {
    const reach = await addConnector(api, {
      type: 'mqtt',
      name: 'mqtt',
      url: broker.url,
      topics: ['{instance}/{metric}'],
    });
    const client = await connectAsync(broker.url);
    let sent = 0;
    for (const qos of [0, 1] as const) {
      const groups = bodiesOf(qos === 0 ? 200_000 : 40_000, 1000, (points) => points);
      await measureUs(
        api,
        `MQTT at QoS ${qos}, a reading a message`,
        groups.length * 1000,
        async () => {
          for (const points of groups) {
            await Promise.all(
              points.map(({ metric, tags, timestamp, value }) =>
                client.publishAsync(
                  `${tags.instance}/${metric}`,
                  JSON.stringify({ timestamp, value }),
                  { qos },
                ),
              ),
            );
          }
          await reach((sent += groups.length * 1000));
        },
      );
    }
    await client.endAsync();
  } finally {
    await broker.stop();
  }
}

async function kafka(api: Api): Promise<void> {
  const broker = await startKafka();
  const brokers = [broker.address];
  try {
    // The mock keeps only a few megabytes of each partition, so the records are spread over topics.
    const groups = bodiesOf(400_000, 20_000, (points) =>
      points.map((point) => JSON.stringify(point)),
    );
    const topics = groups.map((_, i) => `in${i}`);
    const count = groups.length * 20_000;
    for (const [i, records] of groups.entries()) await broker.produce(topics[i], records);
    await measureUs(api, 'Kafka in, a reading a record', count, async () => {
      await (
        await addConnector(api, { type: 'kafka-in', name: 'in', brokers, topics })
      )(count);
    });

    const reach = await addConnector(api, { type: 'kafka-out', name: 'out', brokers });
    const bodies = bodiesOf(400_000, 20_000, toRemoteWrite);
    await measureUs(api, 'Kafka out, with the write that feeds it', count, async () => {
      for (const body of bodies) await api.call('/api/v1/write', body);
      await reach(count);
    });
  } finally {
    await broker.stop();
  }
}

/** On a server of its own, which has a telnet port and does no ranking. */
export async function protocols(): Promise<void> {
  console.log(`Protocols: readings in ${SERIES} series, until they are packed`);
  const telnetPort = await freePort();
  const env = { STILLWELL_TELNET_PORT: String(telnetPort), STILLWELL_AUTO_RANK: 'false' };
  const api = new Api(await startStillwell({ env }));
  try {
    await agents(api, telnetPort);
    await mqtt(api);
    await kafka(api);
  } finally {
    await api.server.stop();
  }
}
