// The default classifier on four labelled sets, each split as its README says. Scores are by row.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';
import { NORMAL } from '#algorithms';
import type { ClassifyRow } from '#domain';
import type { Api } from '../api.js';
import { mean } from './mean.js';
import { parseTable, readText } from './table.js';

interface FaultSet {
  folder: string;
  /** For files that number their rows. */
  stepMs?: number;
  isModelPerFile: boolean;
  /** The column of a graded fault, which is scored by macro-F1. */
  grades?: string;
}

const SETS: FaultSet[] = [
  { folder: 'faults-skab', isModelPerFile: false },
  { folder: 'faults-hydraulic', stepMs: 60_000, isModelPerFile: true, grades: 'leak' },
  { folder: 'faults-asd', stepMs: 300_000, isModelPerFile: false },
  { folder: 'faults-smd', stepMs: 60_000, isModelPerFile: true },
];

const NOT_METRICS =
  /^(datetime|cycle|step|fault|changepoint|kind|split|cooler|valve|accumulator|unstable|leak)$/;
const START = Date.UTC(2020, 0, 1);

interface Outcome {
  actual: string;
  predicted: string;
}

/** Imports a file, labels its training rows, and gives back its test rows. */
async function load(api: Api, { stepMs, grades }: FaultSet, path: string, device: string) {
  const table = parseTable(readText(path));
  const metrics = Object.keys(table[0]).filter((name) => !NOT_METRICS.test(name));
  const rows = table.map((row, i) => ({
    t: stepMs ? START + i * stepMs : Date.parse(`${row.datetime.replace(' ', 'T')}Z`),
    label: grades ? row[grades].replace('none', NORMAL) : row.fault === '1' ? 'fault' : NORMAL,
    split: row.split,
  }));
  const lines = table.map((row, i) => [new Date(rows[i].t), ...metrics.map((name) => row[name])]);
  await api.call(
    `/api/v1/imports?tag=device=${device}`,
    Papa.unparse([['time', ...metrics], ...lines]),
  );

  const labels: { tags: object; from: number; to: number; label: string }[] = [];
  for (const { t, label } of rows.filter(({ split }) => split === 'train')) {
    const last = labels.at(-1);
    if (last?.label === label) last.to = t + 1;
    else labels.push({ tags: { device }, from: t, to: t + 1, label });
  }
  if (labels.length > 0) await api.post('labels', labels);
  return rows.filter(({ split }) => split === 'test');
}

async function outcomesOf(api: Api, set: FaultSet, folder: string, files: string[]) {
  const tests = [];
  for (const file of files) tests.push(await load(api, set, join(folder, file), file));
  const model = files[0];
  await api.run({ kind: 'train', model, select: { tags: { device: files } } });
  const outcomes: Outcome[] = [];
  for (const [i, test] of tests.entries()) {
    if (test.length === 0) continue;
    const select = { tags: { device: files[i] } };
    const { rows } = await api.run<ClassifyRow>({
      kind: 'classify',
      model,
      select,
      from: test[0].t,
    });
    const labels = new Map(rows.map(({ t, label }) => [t, label]));
    outcomes.push(...test.map(({ t, label }) => ({ actual: label, predicted: labels.get(t)! })));
  }
  return outcomes;
}

function measure(outcomes: Outcome[], isPositive: (label: string) => boolean) {
  const alarms = outcomes.filter(({ predicted }) => isPositive(predicted));
  const hits = alarms.filter(({ actual }) => isPositive(actual)).length;
  const positives = outcomes.filter(({ actual }) => isPositive(actual)).length;
  return { f1: (2 * hits) / (alarms.length + positives), falseAlarms: 1 - hits / alarms.length };
}

function macroF1(outcomes: Outcome[]): number {
  const classes = [...new Set(outcomes.map(({ actual }) => actual))];
  return mean(classes.map((one) => measure(outcomes, (label) => label === one).f1));
}

export async function faults(api: Api, data: string): Promise<void> {
  for (const set of SETS) {
    const folder = join(data, set.folder);
    const files = readdirSync(folder).filter((file) => file.includes('.csv'));
    const [scores, falseAlarms]: number[][] = [[], []];
    for (const group of set.isModelPerFile ? files.map((file) => [file]) : [files]) {
      const outcomes = await outcomesOf(api, set, folder, group);
      const overall = measure(outcomes, (label) => label !== NORMAL);
      scores.push(set.grades ? macroF1(outcomes) : overall.f1);
      falseAlarms.push(overall.falseAlarms);
    }
    const each = scores.length > 1 ? ` (${scores.map((f1) => f1.toFixed(3)).join(', ')})` : '';
    console.log(
      `${set.folder}: ${set.grades ? 'macro-F1' : 'F1'} ${mean(scores).toFixed(3)}${each}, false-alarm share ${mean(falseAlarms).toFixed(3)}`,
    );
  }
}
