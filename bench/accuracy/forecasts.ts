// MASE and interval coverage of default forecasts, on the splits in each set's README.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type ForecastRow, HOUR } from '#domain';
import type { Api } from '../api.js';
import { mean } from './mean.js';
import { parseTable, readText } from './table.js';

const SEASON = 24;
const ETT = { origins: 24, spacing: 169, fitted: 1344, horizon: 24 };
const M4_HORIZON = 48;

interface Score {
  mase: number;
  naiveMase: number;
  covered: number;
}

function scoreOf(fitted: number[], truth: number[], rows: ForecastRow[]): Score {
  const scale = mean(fitted.slice(SEASON).map((value, i) => Math.abs(value - fitted[i])));
  const mase = (forecastAt: (h: number) => number) =>
    mean(truth.map((value, h) => Math.abs(value - forecastAt(h)))) / scale;
  return {
    mase: mase((h) => rows[h].v),
    naiveMase: mase((h) => fitted.at((h % SEASON) - SEASON)!),
    covered: mean(
      truth.map((value, h) => Number(rows[h].lower <= value && value <= rows[h].upper)),
    ),
  };
}

function report(name: string, scores: Score[]): void {
  const [mase, naive, covered] = (['mase', 'naiveMase', 'covered'] as const).map((key) =>
    mean(scores.map((score) => score[key])),
  );
  console.log(
    `${name}, ${scores.length} forecasts: MASE ${mase.toFixed(3)} (seasonal naive ${naive.toFixed(3)}), ${(100 * covered).toFixed(1)}% inside the interval`,
  );
}

const filesIn = (folder: string) =>
  readdirSync(folder).filter((file) => /\.csv(\.gz)?$/.test(file));

async function m4(api: Api, path: string, device: string): Promise<Score[]> {
  const all = new Map<string, { train: number[]; test: number[] }>();
  for (const { series, value, split } of parseTable(readText(path))) {
    if (!all.has(series)) all.set(series, { train: [], test: [] });
    all.get(series)![split as 'train' | 'test'].push(Number(value));
  }
  const lines = [...all].flatMap(([name, { train }]) =>
    train.map((value, step) => `${name},device=${device} value=${value} ${step * HOUR}`),
  );
  await api.call('/write?precision=ms', lines.join('\n'));
  const { rows } = await api.run<ForecastRow>({
    kind: 'forecast',
    select: { tags: { device } },
    horizon: M4_HORIZON,
  });
  return [...all].map(([name, { train, test }]) =>
    scoreOf(
      train,
      test,
      rows.filter(({ metric }) => metric === name),
    ),
  );
}

async function ett(api: Api, path: string, device: string): Promise<Score[]> {
  const text = readText(path);
  await api.call(`/api/v1/imports?timezone=UTC&tag=device=${device}`, text);
  const table = parseTable(text);
  const timeAt = (row: number) => `${table[row].date.replace(' ', 'T')}Z`;
  const scores: Score[] = [];
  for (let j = 0; j < ETT.origins; j++) {
    const origin = table.length - ETT.horizon - ETT.spacing * j;
    const { rows } = await api.run<ForecastRow>({
      kind: 'forecast',
      select: { tags: { device } },
      from: timeAt(origin - ETT.fitted),
      to: timeAt(origin),
      horizon: ETT.horizon,
    });
    for (const column of Object.keys(table[0]).slice(1)) {
      const values = table
        .slice(origin - ETT.fitted, origin + ETT.horizon)
        .map((row) => Number(row[column]));
      const own = rows.filter(({ metric }) => metric === column);
      scores.push(scoreOf(values.slice(0, ETT.fitted), values.slice(ETT.fitted), own));
    }
  }
  return scores;
}

export async function forecasts(api: Api, folder: string): Promise<void> {
  for (const [set, score] of Object.entries({ 'forecast-m4-hourly': m4, 'forecast-ett': ett })) {
    for (const file of filesIn(join(folder, set)))
      report(`${set}/${file}`, await score(api, join(folder, set, file), file));
  }
}
