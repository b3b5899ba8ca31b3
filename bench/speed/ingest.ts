// Writing, beside VictoriaMetrics and InfluxDB.
import type { Api } from '../api.js';
import { METRICS, toJson, toLines, toRemoteWrite } from './fleet.js';
import { startInfluxDb } from './influxdb.js';
import { type Comparison, peakMemory, printComparisons, scaled } from './measure.js';
import { freeAddress } from './peer.js';
import { type Race, race } from './race.js';
import { startVictoriaMetrics } from './victoria-metrics.js';

const LINES = { series: 1000, each: 5000, encode: toLines, path: '/write' };

function print(api: Api, comparisons: Comparison[]): void {
  printComparisons(comparisons);
  console.log(peakMemory(api.server));
}

async function raceLines(api: Api, lines: Pick<Race, 'work' | 'series' | 'readings'>) {
  const victoria = await startVictoriaMetrics(['-influxSkipSingleField']);
  const settings = { ...LINES, ...lines, prefix: 'load', rivalUrl: `${victoria.url}/write` };
  print(api, Object.values(await race(api, victoria, settings).finally(victoria.stop)));
}

export function ingest(api: Api): Promise<void> {
  return raceLines(api, { work: 'Lines, 1,000 series', series: 1000, readings: scaled(1e7) });
}

/** One rule for each metric, so that every series is watched. No reading breaches. */
export async function watchFleet(api: Api): Promise<void> {
  for (let m = 0; m < METRICS; m++) {
    const rule = { name: `load${m}`, select: { metric: `load${m}` }, when: { above: 100 } };
    await api.call('/api/v1/rules', JSON.stringify(rule));
  }
}

export async function crowd(api: Api): Promise<void> {
  await watchFleet(api);
  const series = scaled(100_000);
  const work = `Lines, ${series.toLocaleString('en-US')} series, ${METRICS} rules`;
  await raceLines(api, { work, series, readings: 60 * series });
}

export async function agents(api: Api): Promise<void> {
  const putAddress = await freeAddress();
  const victoria = await startVictoriaMetrics([`-opentsdbHTTPListenAddr=${putAddress}`]);
  const remoteWrite = (each: number): Race => ({
    work: `Remote write, ${each.toLocaleString('en-US')} a request`,
    prefix: `remote${each}_`,
    series: 1000,
    readings: scaled(1500 * each),
    each,
    encode: toRemoteWrite,
    path: '/api/v1/write',
    rivalUrl: `${victoria.url}/api/v1/write`,
    headers: { 'content-encoding': 'snappy', 'content-type': 'application/x-protobuf' },
  });
  const json: Race = {
    work: 'OpenTSDB JSON, 5,000 a request',
    prefix: 'put',
    series: 1000,
    readings: scaled(2.5e6),
    each: 5000,
    encode: toJson,
    path: '/api/put',
    rivalUrl: `http://${putAddress}/api/put`,
  };
  const comparisons: Comparison[] = [];
  try {
    // Prometheus sends up to 2,000 samples at once, and before version 2.44 up to 500.
    for (const one of [json, remoteWrite(2000), remoteWrite(500)])
      comparisons.push((await race(api, victoria, one)).cpu);
  } finally {
    await victoria.stop();
  }
  print(api, comparisons);
}

export async function singles(api: Api): Promise<void> {
  const influx = await startInfluxDb();
  const { cpu, wall } = await race(api, influx, {
    ...LINES,
    work: 'One line a request, 64 connections',
    prefix: 'load',
    readings: scaled(50_000),
    each: 1,
    connections: 64,
    rivalUrl: `${influx.url}/write?db=bench`,
  }).finally(influx.stop);
  print(api, [cpu, wall]);
}
