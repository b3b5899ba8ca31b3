// Failures between a broker and us.
import { once } from 'node:events';
import { type AddressInfo, type Socket, connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectAsync } from 'mqtt';
import { expect, onTestFinished } from 'vitest';
import { DAY, HOUR } from '#domain';
import { until } from '../support/api.js';
import { startKafka, startMosquitto } from '../support/brokers.js';
import type { Drill } from './drill.js';
import type { System } from './system.js';

const SILENT = '3s';
const READING_MS = 200;
/** Twice as many as fit in `SILENT`. */
const LONG_ENOUGH = 30;

/** A way to a loopback port that can be broken while others still reach it. */
async function startProxy(port: number) {
  const sockets = new Set<Socket>();
  let isBroken = false;
  const server = createServer((socket) => {
    if (isBroken) return void socket.destroy();
    sockets.add(socket);
    pipeline(socket, connect(port, '127.0.0.1'), socket, () => sockets.delete(socket));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  function setBroken(broken: boolean): void {
    isBroken = broken;
    if (broken) for (const socket of sockets) socket.destroy();
  }
  onTestFinished(() => void server.close());
  return { port: (server.address() as AddressInfo).port, setBroken };
}

export async function dropConnections({ api }: System, drill: Drill) {
  const broker = await startMosquitto();
  onTestFinished(broker.stop);
  const proxy = await startProxy(Number(new URL(broker.url).port));
  const url = `mqtt://127.0.0.1:${proxy.port}`;
  const topics = ['field/{station}/{metric}'];
  const id = await drill.create('connectors', { type: 'mqtt', name: 'field', url, topics });
  await until('the connector', async () => (await api.get(`connectors/${id}`)).status.connected);

  const select = { metric: 'flow' };
  await drill.create('rules', { name: 'quiet', select, when: { silent: SILENT } });
  await drill.create('rules', { name: 'high', select, when: { above: 25 }, for: '0s' });
  const messages = await drill.subscribe(undefined, {
    ...select,
    verdicts: ['event', 'sensor-fault'],
  });

  const sensor = await connectAsync(broker.url);
  onTestFinished(() => sensor.endAsync(true));
  const sent = new Map<number, number>();
  const publish = (ts: number, value: number) => {
    sent.set(ts, value);
    return sensor.publishAsync('field/weir/flow', JSON.stringify({ ts, value }), { qos: 1 });
  };
  const report = async (count: number) => {
    for (let i = 0; i < count; i++) {
      await publish(Date.now(), 5 + Math.sin(sent.size ** 2));
      await sleep(READING_MS);
    }
  };
  await report(10);

  proxy.setBroken(true);
  const listeners = await api.sql(
    `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE query LIKE 'LISTEN%'`,
  );
  expect(listeners.length).toBeGreaterThan(0);
  await Promise.all([report(LONG_ENOUGH), drill.nextMessage()]);
  // The logger sends its memory again, with old floods in it, and once with its clock far out.
  for (const [ts, value] of Array.from(sent)) await publish(ts, value);
  for (let i = 1; i <= 20; i++) await publish(Date.now() - i * HOUR, i % 2 ? 80 : 5);
  await publish(Date.now() + 400 * DAY, 80);
  proxy.setBroken(false);
  while ((await api.readings('flow'))!.t.length < sent.size - 1) await report(1);
  await report(LONG_ENOUGH);
  expect(messages).toEqual([]);

  // The wrong clock has not made the rules deaf, and real silence is still noticed.
  await publish(Date.now(), 80);
  const rules = () => messages.map(({ raw }) => JSON.parse(raw).groupLabels.alertname);
  await until('both alerts', () => rules().length >= 2);
  expect(rules()).toEqual(['high', 'quiet']);
  const { t, v } = (await api.readings('flow'))!;
  expect(new Map(t.map((time, i) => [time, v[i]]))).toEqual(sent);
}

export async function stallKafka({ api }: System, drill: Drill) {
  const select = { tags: { site: drill.ledger.site } };
  const publishTo = async (name: string, settings = {}) => {
    const broker = await startKafka();
    onTestFinished(() => broker.stop());
    const body = { type: 'kafka-out', name, brokers: [broker.address], select, ...settings };
    const id = await drill.create('connectors', body);
    const status = async () => (await api.get(`connectors/${id}`)).status;
    await until(`${name} to publish`, async () => (await status()).stored > 0);
    return { broker, status };
  };
  const stalled = await publishTo('stalled', { maxBacklog: '10s' });
  const healthy = await publishTo('healthy');

  stalled.broker.child.kill('SIGSTOP');
  const stalledAt = Date.now();
  await drill.recover('for others');
  await until('the log to pass the stall', async () => {
    const [{ oldest }] = await api.sql('SELECT min(received_at)::float8 AS oldest FROM write_log');
    return oldest > stalledAt + 5000;
  });
  expect((await stalled.status()).skipped).toBeGreaterThan(0);
  const before = (await stalled.status()).stored;
  stalled.broker.child.kill('SIGCONT');
  await until('publishing to resume', async () => (await stalled.status()).stored > before + 100);

  await drill.ledger.end();
  await until('the last records', async () => (await healthy.status()).backlog === 0);
  const records = await healthy.broker.consume('turbidity');
  const published = new Set(records.map(({ tags, timestamp }) => `${tags.station} ${timestamp}`));
  const { series } = await api.get(`readings?metric=turbidity&tag=site=${drill.ledger.site}`);
  for (const { tags, t } of series) {
    const isPublished = t.map((time) => published.has(`${tags.station} ${time}`));
    // Everything from the connector's start on.
    expect(isPublished.lastIndexOf(false)).toBe(isPublished.indexOf(true) - 1);
    expect(isPublished.at(-1)).toBe(true);
  }
}
