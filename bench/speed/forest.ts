// Training the default classifier, beside scikit-learn's forest of the same trees.
import { ok } from 'node:assert';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  NORMAL,
  createFeatures,
  describeFeatures,
  observeFeatures,
  seededRandom,
} from '#algorithms';
import { type ClassifyRow, type ModelInfo, SECOND } from '#domain';
import type { Api } from '../api.js';
import { cpuMeter, peakMemory, printComparisons, report, scaled, timed } from './measure.js';
import { runPython } from './python.js';

const [TRAINING, TEST] = [100_000, 20_000].map(scaled);
const ROUNDS = 3;
const METRICS = ['current', 'flow', 'heat', 'noise', 'pressure', 'speed', 'vibration', 'voltage'];
const CLASSES = [NORMAL, 'leak', 'wear'];
/** How far each class moves each metric. The noise is about 0.4, and the drift 0.5. */
const SHIFTS = [[], [0, -1, 0, 0, -0.7], [0.5, 0, 0.7, 0, 0, 0, 1]];
const [FAULT_EVERY, FAULT_ROWS] = [1000, 150];

const timeOf = (row: number) => Date.UTC(2020, 0) + row * SECOND;
const classOf = (row: number) =>
  row % FAULT_EVERY < FAULT_EVERY - FAULT_ROWS ? 0 : 1 + (Math.floor(row / FAULT_EVERY) % 2);

/** A pump whose faults are faint enough to overlap its healthy rows, so that trees grow deep. */
function pumpRows(): number[][] {
  const random = seededRandom('forest');
  const drifts = METRICS.map(() => 0);
  return Array.from({ length: TRAINING + TEST }, (_, row) =>
    drifts.map((drift, m) => {
      drifts[m] = 0.995 * drift + 0.17 * (random() - 0.5);
      const shift = SHIFTS[classOf(row)][m] ?? 0;
      return Number((20 + drifts[m] + shift + random() + random()).toFixed(2));
    }),
  );
}

async function loadPump(api: Api): Promise<number[][]> {
  const rows = pumpRows();
  const lines = rows.map((values, row) => `${timeOf(row)},${values.join()}`);
  await api.call(
    '/api/v1/imports?timeUnit=ms&tag=device=pump',
    `time,${METRICS.join()}\n${lines.join('\n')}`,
  );
  const labels = [];
  for (let start = 0, end = 1; end <= TRAINING; end++) {
    if (end < TRAINING && classOf(end) === classOf(start)) continue;
    const label = CLASSES[classOf(start)];
    labels.push({ tags: { device: 'pump' }, from: timeOf(start), to: timeOf(end), label });
    start = end;
  }
  await api.post('labels', labels);
  return rows;
}

/** Each row's features, as Stillwell makes them, and then its class. */
function featureTable(rows: number[][], medium: number) {
  const features = createFeatures({ kind: 'window', medium }, METRICS.length);
  const width = features.row.length + 1;
  const table = new Float32Array(rows.length * width);
  rows.forEach((values, row) => {
    observeFeatures(features, timeOf(row), values);
    describeFeatures(features, timeOf(row));
    table.set([...features.row, classOf(row)], row * width);
  });
  return { table, width };
}

const accuracyOf = (predicted: number[]) =>
  predicted.filter((c, i) => c === classOf(TRAINING + i)).length / TEST;

export async function forest(api: Api): Promise<void> {
  console.log(`Training on ${TRAINING} rows of ${METRICS.length} metrics`);
  const rows = await loadPump(api);
  await api.packed();

  const [ours, cpus]: number[][] = [[], []];
  let model: ModelInfo | undefined;
  for (let seed = 0; seed < ROUNDS; seed++) {
    const cpu = cpuMeter(api.server);
    const [ms, { summary }] = await timed(() =>
      api.run<unknown, ModelInfo>({ kind: 'train', model: 'pump', seed }),
    );
    ours.push(ms / SECOND);
    cpus.push(cpu().total);
    model = summary;
  }
  const test = await api.run<ClassifyRow>({
    kind: 'classify',
    model: 'pump',
    from: timeOf(TRAINING),
  });
  const accuracy = accuracyOf(test.rows.map(({ label }) => CLASSES.indexOf(label)));

  const { trees, windows } = model!.settings as { trees: number; windows: number[] };
  const { table, width } = featureTable(rows, windows[1]);
  const path = join(api.server.data, 'features');
  await writeFile(path, table);
  const peer = await runPython<{
    version: string;
    seconds: number[];
    cpus: number[];
    predicted: number[];
  }>('sklearn', 'sklearn-forest.py', [path, width, TRAINING, trees, ROUNDS]);

  const race = { better: 'lower', peer: `scikit-learn ${peer?.version ?? ''}` } as const;
  const work = `${trees} trees on ${width - 1} features`;
  printComparisons([
    { work, unit: 's', ours, theirs: peer?.seconds ?? [], ...race },
    { work: 'The same, in CPU', unit: 's', ours: cpus, theirs: peer?.cpus ?? [], ...race },
  ]);
  console.log(
    "Stillwell's time includes reading, features, the distance to normal, cross-validation and saving. scikit-learn's is `fit` alone.",
  );
  report(`Accuracy on the next ${TEST} rows`, accuracy.toFixed(3));
  if (peer) {
    const theirs = accuracyOf(peer.predicted);
    report("  scikit-learn's", theirs.toFixed(3));
    // Random trees cannot give equal answers, but must give as good ones.
    ok(accuracy > theirs - 0.03, 'Stillwell is less accurate');
  }
  console.log(peakMemory(api.server));
}
