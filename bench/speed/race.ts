// Sends the same requests to Stillwell and to a peer in turn, and compares their CPU.
import { deepStrictEqual, ok } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND, type SeriesName, type Status } from '#domain';
import type { Api } from '../api.js';
import { Fleet, type Point } from './fleet.js';
import { type Comparison, cpuMeter, cpuSeconds, report, timed } from './measure.js';
import { pour } from './pour.js';

const ROUNDS = 3;
const CHECKED_SERIES = 7;

export interface Rival {
  name: string;
  pid: number;
  /** Resolves once it has done the work that its answers left for later. */
  flush(): Promise<void>;
  read(series: SeriesName): Promise<{ t: number[]; v: number[] }>;
}

export interface Race {
  work: string;
  /** Starts each metric's name. */
  prefix: string;
  series: number;
  /** In a round, and in a request. */
  readings: number;
  each: number;
  encode(this: void, points: Point[]): Buffer;
  path: string;
  rivalUrl: string;
  headers?: Record<string, string>;
  connections?: number;
}

/** Counting many series makes the status costly, and its CPU is ours, so it is asked seldom. */
export async function waitFor(api: Api, isReached: (status: Status) => boolean): Promise<void> {
  do await sleep(SECOND);
  while (!isReached(await api.call<Status>('/api/v1/status')));
}

/** Waits until every reading is in a block, and has been checked against the rules. */
export const digested = (api: Api) =>
  waitFor(api, (status) => status.unpackedReadings + status.unevaluatedReadings === 0);

async function checkEqual(api: Api, rival: Rival, names: SeriesName[]): Promise<void> {
  for (let i = 0; i < CHECKED_SERIES; i++) {
    const name = names[Math.floor((i * (names.length - 1)) / (CHECKED_SERIES - 1))];
    const { series } = await api.call<{ series: { t: number[]; v: number[] }[] }>(
      `/api/v1/readings?metric=${name.metric}&tag=host=${name.tags.host}`,
    );
    ok(series[0].t.length > 0);
    deepStrictEqual({ t: series[0].t, v: series[0].v }, await rival.read(name));
  }
}

/**
 * A short first round makes the series and compiles our code. `overall` counts all of Stillwell's CPU
 * from then on, in the rival's turns too, so it has the automatic ranking, merging and idling.
 */
export async function race(api: Api, rival: Rival, race: Race) {
  const { work, series, readings, each, encode, headers, connections } = race;
  const warmUp = Math.max(2 * series, readings / 10);
  const fleet = new Fleet(race.prefix, series, warmUp + ROUNDS * readings);
  const signed = { ...headers, authorization: `Bearer ${api.server.token}` };

  async function round(size: number) {
    const bodies = fleet.bodies(size, each, encode);
    // Making the bodies blocks this process, which must now notice any connection closed meanwhile.
    await sleep(100);
    const meter = cpuMeter(api.server);
    const [ourMs] = await timed(() =>
      pour(api.server.url + race.path, bodies, signed, connections),
    );
    await digested(api);
    const { total, shares } = meter();

    const before = cpuSeconds(rival.pid);
    const [theirMs] = await timed(() => pour(race.rivalUrl, bodies, headers, connections));
    await rival.flush();
    const theirs = cpuSeconds(rival.pid) - before;
    const thousands = (bodies.length * each) / 1000;
    report(
      `${thousands.toLocaleString('en-US')} k, in CPU-seconds`,
      `${total.toFixed(2)} (${shares}) against ${theirs.toFixed(2)}`,
    );
    return {
      thousands,
      cpu: [thousands / total, thousands / theirs],
      wall: [(1000 * thousands) / ourMs, (1000 * thousands) / theirMs],
    };
  }

  console.log(`${work}: one round to warm up, then ${ROUNDS}`);
  await round(warmUp);
  const meter = cpuMeter(api.server);
  const rounds: Awaited<ReturnType<typeof round>>[] = [];
  while (rounds.length < ROUNDS) rounds.push(await round(readings));
  await waitFor(api, (status) => status.activeRuns === 0);
  const overall = (ROUNDS * rounds[0].thousands) / meter().total;
  await checkEqual(api, rival, fleet.names);

  const compare = (figure: 'cpu' | 'wall', unit: string, label: string): Comparison => ({
    work: work + label,
    unit,
    better: 'higher',
    ours: rounds.map((one) => one[figure][0]),
    peer: rival.name,
    theirs: rounds.map((one) => one[figure][1]),
  });
  const cpu = compare('cpu', 'k a CPU-second', '');
  return {
    cpu,
    overall: { ...cpu, work: `${work}, with all background work`, ours: [overall] },
    wall: compare('wall', 'k a second', ', acknowledged'),
  };
}
