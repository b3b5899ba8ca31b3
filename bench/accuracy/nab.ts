// The Numenta Anomaly Benchmark's standard profile, at Stillwell's own threshold.
import { join } from 'node:path';
import { ANOMALY_THRESHOLD } from '#algorithms';
import type { ScoreRow } from '#domain';
import type { Api } from '../api.js';
import { parseTable, readText } from './table.js';

const FALSE_COST = 0.11;
const MISS_COST = 1;

/** Falls from almost 1 at a window's start (x = -1), through 0 at its end, towards -1. */
const curve = (x: number) => (x > 3 ? -1 : -Math.tanh(2.5 * x));
const parseTime = (text: string) => Date.parse(`${text.slice(0, 19).replace(' ', 'T')}Z`);

export async function nab(api: Api, folder: string): Promise<void> {
  const files = Object.entries(
    JSON.parse(readText(join(folder, 'windows.json'))) as Record<string, string[][]>,
  );
  let [gain, windowCount, found, falsePositives] = [0, 0, 0, 0];
  for (const [id, [file, spans]] of files.entries()) {
    const text = readText(join(folder, file));
    await api.call(`/api/v1/imports?timezone=UTC&tag=device=${id}`, text);
    const { rows } = await api.run<ScoreRow>({
      kind: 'score',
      select: { tags: { device: String(id) } },
    });
    const detections = new Set(
      rows.filter(({ score }) => score >= ANOMALY_THRESHOLD).map(({ t }) => t),
    );

    const times = parseTable(text).map(({ timestamp }) => parseTime(timestamp));
    const windows = spans.map((span) => span.map((time) => times.indexOf(parseTime(time))));
    const hit = new Set<number[]>();
    for (let i = Math.min(Math.floor(0.15 * times.length), 750); i < times.length; i++) {
      if (!detections.has(times[i])) continue;
      const window = windows.findLast(([first]) => first <= i);
      const [first, last] = window ?? [];
      if (!window || i > last) {
        gain += FALSE_COST * (window ? curve((i - last) / (last - first)) : -1);
        falsePositives++;
      } else if (!hit.has(window)) {
        gain += MISS_COST + curve((i - last - 1) / (last - first + 1)) / curve(-1);
        hit.add(window);
      }
    }
    windowCount += windows.length;
    found += hit.size;
  }
  const score = (100 * gain) / ((1 + MISS_COST) * windowCount);
  console.log(
    `NAB, ${files.length} series: ${score.toFixed(1)} (${found} of ${windowCount} windows, ${falsePositives} false positives)`,
  );
}
