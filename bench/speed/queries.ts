// A year of one-minute readings, averaged to about 1,000 points a series.
import { ok } from 'node:assert';
import { seededRandom } from '#algorithms';
import { DAY, HOUR, MINUTE, type QueryAnswer, SECOND, within } from '#domain';
import { type Api, send } from '../api.js';
import {
  type Comparison,
  peakMemory,
  printComparisons,
  printTable,
  scaled,
  spread,
  timed,
} from './measure.js';
import { type Part, store } from './store.js';
import { type VictoriaMetrics, startVictoriaMetrics } from './victoria-metrics.js';

const SERIES = scaled(100);
const FROM = Date.UTC(2023, 0);
const TO = FROM + 365 * DAY;
const ROUNDS = { one: { warm: 50, timed: 31 }, all: { warm: 2, timed: 7 } };
const CHART_READINGS = scaled(10_000_000);
/** What `points: 1000` chooses, and a width that no stored summary fits. */
const STEPS = { '9 h': 9 * HOUR, '526 min': 526 * MINUTE };

/** A random walk with a daily cycle. */
function walk(metric: string, station: string, from: number, count: number): Part {
  const random = seededRandom(`${metric} ${station}`);
  const t = new Float64Array(count).map((_, i) => from + i * MINUTE);
  let level = 50;
  const v = t.map((time) => {
    level += 0.2 * (random() - 0.5);
    return Math.round(100 * (level + 4 * Math.sin((2 * Math.PI * time) / DAY))) / 100 + 0;
  });
  return { metric, tags: { station }, t, v };
}

/** Each is given to the peer on its way to Stillwell. */
async function* years(peer: VictoriaMetrics): AsyncGenerator<Part> {
  let timestamps: string | undefined;
  for (let s = 0; s < SERIES; s++) {
    const part = walk('year', `s${s}`, FROM, (TO - FROM) / MINUTE);
    const metric = JSON.stringify({ __name__: part.metric, ...part.tags });
    timestamps ??= part.t.join();
    await send(
      `${peer.url}/api/v1/import`,
      `{"metric":${metric},"values":${JSON.stringify([...part.v])},"timestamps":[${timestamps}]}`,
    );
    yield part;
  }
}

interface PeerAnswer {
  data: { result: { metric: { station: string }; values: [number, string][] }[] };
}

async function compare(api: Api, peerUrl: string, station: string | undefined, step: number) {
  const body = JSON.stringify({
    select: { metric: 'year', tags: { station } },
    from: FROM,
    to: TO,
    every: `${step}ms`,
  });
  // Its windows end at their label and include it, so they are put just before our buckets' ends.
  const params = new URLSearchParams({
    query: `avg_over_time(year{${station ? `station="${station}"` : ''}}[${step / SECOND}s])`,
    start: String((FROM - (FROM % step) + step) / SECOND - 1),
    end: String((TO + step) / SECOND),
    step: String(step / SECOND),
    nocache: '1',
  });
  const [ours, theirs]: number[][] = [[], []];
  const rounds = station ? ROUNDS.one : ROUNDS.all;
  for (let round = -rounds.warm; round < rounds.timed; round++) {
    const [ourMs, { series }] = await timed(() => api.call<QueryAnswer>('/api/v1/query', body));
    const [theirMs, { data }] = await timed(
      async () =>
        JSON.parse(await send(`${peerUrl}/api/v1/query_range?${params.toString()}`)) as PeerAnswer,
    );
    ok(series.length === (station ? 1 : SERIES) && data.result.length === series.length);
    for (const { metric, values } of data.result) {
      const { v } = series.find(({ tags }) => tags.station === metric.station)!;
      ok(
        v.every((mean, i) => Math.abs(mean! - Number(values[i][1])) < 1e-6),
        'The answers differ',
      );
    }
    if (round < 0) continue;
    ours.push(ourMs);
    theirs.push(theirMs);
  }
  return { ours, theirs };
}

/** How long single writes take while the slowest of the queries runs. */
async function writesMeanwhile(api: Api): Promise<number[]> {
  const body = JSON.stringify({ select: { metric: 'year' }, every: '526m', downsample: 'dev' });
  const query = { isDone: false };
  const answered = api.call('/api/v1/query', body).finally(() => (query.isDone = true));
  const waits: number[] = [];
  while (!query.isDone) waits.push((await timed(() => api.call('/write', 'beat value=1')))[0]);
  await answered;
  return waits;
}

/** The dashboard's request, over the whole of one long series. */
async function chart(api: Api): Promise<number[]> {
  const { t, v, ...name } = walk('long', 's0', TO - CHART_READINGS * MINUTE, CHART_READINGS);
  const size = 500_000;
  await store(
    api,
    Array.from({ length: Math.ceil(t.length / size) }, (_, n) => ({
      ...name,
      t: t.subarray(n * size, (n + 1) * size),
      v: v.subarray(n * size, (n + 1) * size),
    })),
  );
  type Line = { step: number } & Record<'t' | 'v' | 'min' | 'max', number[]>;
  const ask = () => api.call<{ series: Line[] }>('/api/v1/chart?metric=long');
  const times: number[] = [];
  for (let round = 0; round < ROUNDS.all.timed; round++) times.push((await timed(ask))[0]);

  const [line] = (await ask()).series;
  let seen = 0;
  line.t.forEach((start, i) => {
    const bucket = within({ t, v }, { from: start, to: start + line.step }).v;
    const mean = bucket.reduce((a, b) => a + b) / bucket.length;
    const [min, max] = [Math.min, Math.max].map((pick) => bucket.reduce((a, b) => pick(a, b)));
    ok(
      line.min[i] === min && line.max[i] === max && Math.abs(line.v[i] - mean) < 1e-6,
      'The chart is wrong',
    );
    seen += bucket.length;
  });
  ok(seen === t.length, 'The chart leaves readings out');
  return times;
}

export async function queries(api: Api): Promise<void> {
  console.log(
    'A year of one-minute readings, averaged to about 1,000 points. Answers are checked equal',
  );
  const peer = await startVictoriaMetrics();
  const comparisons: Comparison[] = [];
  try {
    await store(api, years(peer));
    await peer.flush();
    peakMemory(api.server);
    for (const [width, step] of Object.entries(STEPS)) {
      for (const station of ['s0', undefined]) {
        const work = `${station ? 1 : SERIES} series by ${width}`;
        const times = await compare(api, peer.url, station, step);
        comparisons.push({
          work,
          unit: 'ms',
          better: 'lower',
          peer: `${peer.name}, uncached`,
          ...times,
        });
      }
    }
  } finally {
    await peer.stop();
  }
  printComparisons(comparisons);
  printTable(
    ['Work', 'Stillwell'],
    [
      ['A write during a long query', spread(await writesMeanwhile(api), 'ms')],
      [
        `A chart of ${CHART_READINGS.toLocaleString('en-US')} readings`,
        spread(await chart(api), 'ms'),
      ],
    ],
  );
  console.log(peakMemory(api.server));
}
