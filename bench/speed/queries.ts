// A year of one-minute readings, averaged to about 1,000 points a series.
import { ok } from 'node:assert';
import { seededRandom } from '#algorithms';
import { DAY, HOUR, MINUTE, type QueryAnswer, SECOND } from '#domain';
import { type Api, send } from '../api.js';
import { ratio, report, spread, timed } from './measure.js';
import { startVictoriaMetrics } from './victoria-metrics.js';

const SERIES = 100;
const FROM = Date.UTC(2023, 0);
const TO = FROM + 365 * DAY;
const WARM_UP = 2;
const ROUNDS = 7;
/** What `points: 1000` chooses, and a width that no stored summary fits. */
const STEPS = { '9 h': 9 * HOUR, '526 min': 526 * MINUTE };

async function load(api: Api, peerUrl: string): Promise<void> {
  const times = Array.from({ length: (TO - FROM) / MINUTE }, (_, i) => FROM + i * MINUTE);
  for (let s = 0; s < SERIES; s++) {
    const random = seededRandom(`queries ${s}`);
    let level = 50;
    const values = times.map((t) => {
      level += 0.2 * (random() - 0.5);
      return Math.round(100 * (level + 4 * Math.sin((2 * Math.PI * t) / DAY))) / 100 + 0;
    });
    const lines = times.map((t, i) => `year,station=s${s} value=${values[i]} ${t}`);
    await api.call('/write?precision=ms', lines.join('\n'));
    const metric = { __name__: 'year', station: `s${s}` };
    await send(`${peerUrl}/api/v1/import`, JSON.stringify({ metric, values, timestamps: times }));
  }
  await send(`${peerUrl}/internal/force_flush`);
  await api.packed();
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
  for (let round = -WARM_UP; round < ROUNDS; round++) {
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

export async function queries(api: Api): Promise<void> {
  console.log(`A year of one-minute readings, averaged to about 1,000 points: ${ROUNDS} rounds`);
  const peer = await startVictoriaMetrics();
  try {
    await load(api, peer.url);
    for (const [width, step] of Object.entries(STEPS)) {
      for (const station of ['s0', undefined]) {
        const { ours, theirs } = await compare(api, peer.url, station, step);
        report(`Stillwell, ${station ? 1 : SERIES} series by ${width}`, spread(ours, 'ms'));
        report('VictoriaMetrics, without its result cache', spread(theirs, 'ms'));
        report("Stillwell's time against VictoriaMetrics'", ratio(ours, theirs));
      }
    }
    report('A write during a long query', spread(await writesMeanwhile(api), 'ms'));
  } finally {
    await peer.stop();
  }
}
