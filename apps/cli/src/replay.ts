// Plays stored readings back through the live write path, so that rules and subscribers meet them as new.
import { setTimeout as sleep } from 'node:timers/promises';
import type { SeriesAnswer, SeriesName } from '#domain';
import { SECOND, formatDuration, formatSeries, keyOf } from '#domain/light';
import { Client } from './client.js';
import type { CommonOptions, Pairs, RangeOptions, SelectOptions } from './options.js';
import { toSelection, toTags } from './options.js';
import { ProgressBar, count, note, plural, show, time } from './output.js';

const READINGS_PER_READ = 100_000;
const READINGS_PER_WRITE = 5000;
const MAX_SERIES = 100_000;
/** Readings due within this are sent together. */
const TICK_MS = 50;

type Options = CommonOptions &
  SelectOptions &
  RangeOptions & { as: Pairs; speed: number; keepTimes?: boolean };

interface Copy extends SeriesName {
  lastStamp: number;
}

/** By each original's key. */
function nameCopies(series: SeriesName[], as: Pairs): Map<string, Copy> {
  const taken = new Map(series.map((one) => [keyOf(one), one]));
  return new Map(
    series.map((one) => {
      const copy = {
        metric: one.metric,
        tags: { ...one.tags, ...toTags(as) },
        lastStamp: -Infinity,
      };
      const other = taken.get(keyOf(copy));
      if (other) {
        throw new Error(
          `the copy of ${formatSeries(one)} would be mixed with ${formatSeries(other)} or its copy. ` +
            'Choose fewer series with --tag, or give --as a tag that they lack.',
        );
      }
      taken.set(keyOf(copy), one);
      return [keyOf(one), copy];
    }),
  );
}

/** All series' readings in time order, a stretch of time at once. */
async function* stretches(
  client: Client,
  select: string,
  start: number,
  end: number,
  width: number,
) {
  for (let from = start; from < end;) {
    const to = Math.min(from + Math.ceil(width), end);
    const { series } = await client.get<{ series: (SeriesName & { t: number[]; v: number[] })[] }>(
      'readings',
      { select, from, to },
    );
    const readings = series.flatMap((one) => {
      const key = keyOf(one);
      return one.t.map((t, i) => ({ key, t, v: one.v[i] }));
    });
    yield readings.sort((a, b) => a.t - b.t);
    width *= Math.min(READINGS_PER_READ / readings.length, 2);
    from = to;
  }
}

async function findReadings(client: Client, select: string, options: RangeOptions) {
  const { series, total } = await client.get<SeriesAnswer>('series', { select, limit: MAX_SERIES });
  if (total > MAX_SERIES)
    throw new Error(`${count(total)} series match, and the limit is ${count(MAX_SERIES)}`);
  const { timeSchema } = await import('#domain');
  const bound = (name: 'from' | 'to', none: number) => {
    const parsed = timeSchema.optional().safeParse(options[name]);
    if (!parsed.success) throw new Error(`--${name} ${parsed.error.issues[0].message}`);
    return parsed.data ?? none;
  };
  const first = series.reduce((least, one) => Math.min(least, one.first ?? least), Infinity);
  const last = series.reduce((most, one) => Math.max(most, one.last ?? most), -Infinity);
  const all = series.reduce((sum, one) => sum + one.count, 0);
  const width = ((last + 1 - first) * READINGS_PER_READ) / all / 16;
  return {
    series,
    from: Math.max(first, bound('from', first)),
    to: Math.min(last + 1, bound('to', Infinity)),
    width,
  };
}

export async function replay(options: Options): Promise<void> {
  const { speed, keepTimes } = options;
  if (!(speed > 0)) throw new Error('--speed must be above 0');
  const client = new Client(options);
  const select = JSON.stringify(toSelection(options));
  const { series, from, to, width } = await findReadings(client, select, options);
  const copies = nameCopies(series, options.as);

  const bar = new ProgressBar();
  let points: object[] = [];
  let sent = 0;
  const send = async () => {
    if (points.length > 0) await client.post('/api/put', points);
    sent += points.length;
    points = [];
  };
  let start: { t: number; now: number } | undefined;
  for await (const readings of stretches(client, select, from, to, width)) {
    for (const { key, t, v } of readings) {
      // A series made since the start, such as a copy, is not played.
      const copy = copies.get(key);
      if (!copy) continue;
      if (!start && !options.json) note(`this will take about ${formatDuration((to - t) / speed)}`);
      start ??= { t, now: Date.now() };
      const due = Math.round(start.now + (t - start.t) / speed);
      if (points.length === READINGS_PER_WRITE || due > Date.now() + TICK_MS) {
        await send();
        bar.update((t - start.t) / (to - start.t), time(t));
        while (due > Date.now()) await sleep(Math.min(due - Date.now(), 60 * SECOND));
      }
      // A series holds one reading a millisecond, however fast it is played.
      copy.lastStamp = keepTimes ? t : Math.max(due, copy.lastStamp + 1);
      // The protocol takes small numbers as seconds.
      const timestamp =
        Math.abs(copy.lastStamp) < 2 ** 32 ? copy.lastStamp / SECOND : copy.lastStamp;
      points.push({ metric: copy.metric, tags: copy.tags, timestamp, value: v });
    }
  }
  await send();
  bar.clear();
  if (sent === 0) throw new Error('no reading matches. "stillwell series" lists what is stored.');
  show(options, { readings: sent }, () => `Played ${plural(sent, 'reading')}.`);
}
