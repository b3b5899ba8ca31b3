// From the write of a breach to its webhook, under steady load, beside Prometheus and Alertmanager.
import { deepStrictEqual } from 'node:assert';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND, type SeriesName } from '#domain';
import { type Api, send } from '../api.js';
import { Fleet, METRICS, toRemoteWrite } from './fleet.js';
import {
  type Comparison,
  cpuMeter,
  peakMemory,
  printComparisons,
  report,
  scaled,
  withCommas,
} from './measure.js';
import { startPrometheus } from './prometheus.js';
import { digested } from './race.js';

const SERIES = scaled(10_000);
/** Each series is read twice a second, in one of ten requests. */
const [REQUESTS_PER_SWEEP, REQUEST_MS] = [10, 50];
/** Prometheus takes over 5 s to find its Alertmanager. */
const WARM_UP_REQUESTS = 160;
/** Each of the requests after those brings one, for long enough to take in our checkpoints and packing. */
const BREACHES = Math.min(600, SERIES / METRICS);
const PATIENCE_MS = 10 * SECOND;
const LIMIT = 100;
const HEADERS = { 'content-encoding': 'snappy', 'content-type': 'application/x-protobuf' };

/** Notes when it first hears that each host is firing. */
async function startReceiver() {
  const heard = new Map<string, number>();
  const server = createServer((request, response) => {
    void json(request).then((body) => {
      const { alerts } = body as { alerts: { status: string; labels: { host: string } }[] };
      for (const { status, labels } of alerts)
        if (status === 'firing' && !heard.has(labels.host))
          heard.set(labels.host, performance.now());
      response.end();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, heard, stop: () => server.close().closeAllConnections() };
}

/** Sends on a fixed schedule, and gives each breach's milliseconds from when its request was due. */
async function drive(prefix: string, url: string, headers: object, heard: Map<string, number>) {
  const fleet = new Fleet(prefix, SERIES, 0);
  const breached = new Set<SeriesName['tags']>();
  const sentAt = new Map<string, number>();
  const lanes: Promise<unknown>[] = [];
  const start = performance.now();
  const last = WARM_UP_REQUESTS + BREACHES;
  const isWaiting = (i: number) => heard.size < BREACHES && i < last + PATIENCE_MS / REQUEST_MS;
  heard.clear();
  for (let i = 0; i < last || isWaiting(i); i++) {
    const dueAt = start + i * REQUEST_MS;
    await sleep(Math.max(dueAt - performance.now(), 0));
    const points = fleet.points(SERIES / REQUESTS_PER_SWEEP);
    if (i >= WARM_UP_REQUESTS && i < last) {
      const { tags } = points.find((point) => !sentAt.has(point.tags.host))!;
      breached.add(tags);
      sentAt.set(tags.host, dueAt);
    }
    const timestamp = Math.floor(performance.timeOrigin + dueAt);
    const body = toRemoteWrite(
      points.map((point) => ({
        ...point,
        timestamp,
        value: breached.has(point.tags) ? 2 * LIMIT : point.value,
      })),
    );
    // A series' readings must arrive in order.
    const lane = i % REQUESTS_PER_SWEEP;
    lanes[lane] = Promise.resolve(lanes[lane]).then(() =>
      send(`${url}/api/v1/write`, body, { ...HEADERS, ...headers }),
    );
  }
  await Promise.all(lanes);
  deepStrictEqual(new Set(heard.keys()), new Set(sentAt.keys()));
  return Array.from(sentAt, ([host, at]) => heard.get(host)! - at).sort((a, b) => a - b);
}

export async function latency(api: Api): Promise<void> {
  const work = `Write to webhook, ${withCommas(SERIES)} series read twice a second`;
  console.log(`${work}: ${BREACHES} breaches for each side in turn`);
  const receiver = await startReceiver();
  const metrics = Array.from({ length: METRICS }, (_, m) => `load${m}`);
  try {
    const rules = metrics.map((metric) => ({ alert: metric, expr: `${metric} > ${LIMIT}` }));
    const peer = await startPrometheus(rules, receiver.url);
    const theirs = await drive('load', peer.url, {}, receiver.heard).finally(peer.stop);

    for (const metric of metrics)
      await api.post('rules', {
        name: metric,
        select: { metric },
        when: { above: LIMIT },
        for: '0s',
      });
    await api.post('subscriptions', {
      match: {},
      channel: { type: 'webhook', url: receiver.url },
      groupWait: '0s',
    });
    const meter = cpuMeter(api.server);
    const ours = await drive('load', api.server.url, api.headers, receiver.heard);
    await digested(api);
    report('CPU-seconds', meter().shares);

    const median: Comparison = { work, unit: 'ms', better: 'lower', ours, peer: peer.name, theirs };
    const p99 = (sorted: number[]) => [sorted[Math.ceil(0.99 * sorted.length) - 1]];
    printComparisons([
      median,
      { ...median, work: 'The same, 99th percentile', ours: p99(ours), theirs: p99(theirs) },
    ]);
    console.log(peakMemory(api.server));
  } finally {
    receiver.stop();
  }
}
