// Telnet, MQTT and Kafka: readings for each CPU-second of all our processes, Postgres included.
import { strictEqual } from 'node:assert';
import { connect } from 'node:net';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectAsync } from 'mqtt';
import type { Connector } from '#domain';
import { freePort } from '../../apps/cli/src/up/ports.js';
import { startKafka, startMosquitto } from '../../test/support/brokers.js';
import { startStillwell } from '../../test/support/stillwell.js';
import { Api } from '../api.js';
import { Fleet, type Point, toRemoteWrite } from './fleet.js';
import { cpuMeter, report, scaled, timed, withCommas } from './measure.js';

const SERIES = 1000;
const fleet = new Fleet('load', SERIES, 4e6);
const bodiesOf = <Body>(readings: number, each: number, encode: (points: Point[]) => Body) =>
  fleet.bodies(scaled(readings), each, encode);

const toPutLine = ({ metric, timestamp, value, tags }: Point) =>
  `put ${metric} ${timestamp} ${value} ${Object.entries(tags)
    .map((pair) => pair.join('='))
    .join(' ')}\n`;

/** The time is that of `work`. The CPU also covers packing. */
async function measure(api: Api, label: string, readings: number, work: () => Promise<unknown>) {
  // Making the bodies blocks this process, which must now notice any connection closed meanwhile.
  await sleep(100);
  const meter = cpuMeter(api.server);
  const [ms] = await timed(work);
  await api.packed();
  const rate = (seconds: number) => withCommas(Number((readings / seconds).toPrecision(3)));
  report(label, `${rate(meter().total)} a CPU-second, ${rate(ms / 1000)} a second`);
}

async function telnet(api: Api, telnetPort: number): Promise<void> {
  const lines = bodiesOf(2e6, 5000, (points) => Buffer.from(points.map(toPutLine).join('')));
  await measure(api, 'OpenTSDB telnet, one connection', lines.length * 5000, async () => {
    strictEqual(await text(Readable.from(lines).pipe(connect(telnetPort, '127.0.0.1'))), '');
  });
}

/** Adds a connector, and gives a function that waits until it has stored a number of messages. */
async function addConnector(api: Api, settings: object) {
  const { id } = await api.post<Connector>('connectors', settings);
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
      topics: ['{host}/{metric}'],
    });
    const client = await connectAsync(broker.url);
    let sent = 0;
    for (const qos of [0, 1] as const) {
      const groups = bodiesOf(qos === 0 ? 200_000 : 40_000, 1000, (points) => points);
      await measure(
        api,
        `MQTT at QoS ${qos}, a reading a message`,
        groups.length * 1000,
        async () => {
          for (const points of groups) {
            await Promise.all(
              points.map(({ metric, tags, timestamp, value }) =>
                client.publishAsync(
                  `${tags.host}/${metric}`,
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
    await measure(api, 'Kafka in, a reading a record', count, async () => {
      await (
        await addConnector(api, { type: 'kafka-in', name: 'in', brokers, topics })
      )(count);
    });

    const reach = await addConnector(api, { type: 'kafka-out', name: 'out', brokers });
    const bodies = bodiesOf(400_000, 20_000, toRemoteWrite);
    await measure(api, 'Kafka out, with the write that feeds it', count, async () => {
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
    await telnet(api, telnetPort);
    await mqtt(api);
    await kafka(api);
  } finally {
    await api.server.stop();
  }
}
