// Fault runs and models, for people to read.
import type { ClassifyRow, ClassifySummary, Finding, ModelInfo, Run, Stretch } from '#domain';
import { StateCollector, formatSeries } from '#domain/light';
import { count, plural, printable, table, time } from './output.js';

export const share = (value: number | null) => value?.toFixed(3) ?? '-';

const notesOf = (notes: string[]) => notes.map((text) => `Note: ${printable(text)}`);

export function describeModel(model: ModelInfo): string {
  const { name, version, method, metrics, rows, validation, notes } = model;
  const { tree = [], ...settings } = model.settings as { tree?: string[] };
  const { labels, counts } = validation.confusion;
  const chosen = Object.entries(settings).filter(([, value]) => String(value) !== '');
  const overall = { ...validation, label: 'overall', rows };
  return [
    [
      `Model ${name}, version ${version}: ${method} on ${plural(rows, 'labelled row')} of ${plural(metrics.length, 'input')}`,
      chosen.map(([key, value]) => `${key}: ${String(value)}`).join('; '),
    ],
    tree,
  ]
    .map((lines) => lines.map(printable).join('\n'))
    .concat(
      table(
        [
          `over ${validation.folds} folds`,
          'rows',
          'precision',
          'recall',
          'F1',
          'false-alarm share',
        ],
        [...validation.classes, overall].map((one) => [
          one.label,
          one.rows,
          ...[one.precision, one.recall, one.f1, one.falseAlarmShare].map(share),
        ]),
      ),
      table(
        ['true \\ predicted', ...labels],
        labels.map((label, i) => [label, ...counts[i]]),
      ),
      notesOf(notes).join('\n'),
    )
    .filter(Boolean)
    .join('\n\n');
}

const MOST_STRETCHES = 200;

function totalsOf({ labels, rows, sources }: ClassifySummary): string {
  const totals = Object.entries(labels).map(([label, n]) => `${count(n)} ${printable(label)}`);
  return `${plural(rows, 'row')} of ${plural(sources, 'source')}: ${totals.join(', ') || 'none'}.`;
}

function describeFindings(summary: ClassifySummary, findings: Finding[] = []): string {
  const lines = findings
    .slice(0, MOST_STRETCHES)
    .map((one) => [formatSeries(one), time(one.from), time(one.to - 1), one.reasons.join(', ')]);
  return [
    table(['series', 'first', 'last', 'strongest findings'], lines),
    '',
    totalsOf(summary),
    ...notesOf(summary.notes),
  ].join('\n');
}

/** Lists the stretches that are not normal. */
function describeLabels(rows: ClassifyRow[], run: Run): string {
  const summary = run.summary as ClassifySummary;
  if (run.request.rows === false) return describeFindings(summary, run.summary?.findings);
  const faults: [source: string, Stretch][] = [];
  const collector = new StateCollector(({ tags, stretches }) => {
    const source = formatSeries({ metric: '', tags });
    for (const one of stretches) if (one.label !== 'normal') faults.push([source, one]);
  });
  for (const row of rows) collector.add(row);
  collector.end();
  const lines = faults
    .slice(-MOST_STRETCHES)
    .map(([source, one]) => [
      source,
      time(one.from),
      time(one.to),
      one.rows,
      one.label,
      one.metrics.join(', '),
    ]);
  return [
    table(['source', 'from', 'to', 'rows', 'label', 'because of'], lines),
    '',
    ...(faults.length > MOST_STRETCHES
      ? [`These are the last of ${count(faults.length)} stretches.`]
      : []),
    `${totalsOf(summary)} --csv and --json give them all.`,
    ...notesOf(summary.notes),
  ].join('\n');
}

const describeTraining = (_: unknown, run: Run) => describeModel(run.summary as ModelInfo);

export const FAULT_DESCRIBERS = {
  train: describeTraining,
  'train-table': describeTraining,
  classify: describeLabels,
};
