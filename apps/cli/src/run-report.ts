// Starting a run, following it, and printing its rows.
import { pipeline } from 'node:stream/promises';
import type {
  BacktestRow,
  BacktestSummary,
  Finding,
  RankRow,
  Run,
  ScoreRow,
  SeriesName,
} from '#domain';
import { formatDuration, formatSeries } from '#domain/light';
import type { Client } from './client.js';
import { FAULT_DESCRIBERS } from './fault-report.js';
import { FORECAST_DESCRIBERS } from './forecast-report.js';
import type { CommonOptions } from './options.js';
import { ProgressBar, count, plural, table, time } from './output.js';

const POLL = { wait: '500ms' };

export async function runToEnd(client: Client, request: object): Promise<Run> {
  return followRun(client, await client.post<Run>('runs', request, POLL));
}

/** Resolves with the run once it is done. Ctrl-C cancels it. */
export async function followRun(client: Client, run: Run): Promise<Run> {
  const cancel = () => void client.post(`runs/${run.id}/cancel`).catch(() => process.exit(1));
  process.once('SIGINT', cancel);
  const bar = new ProgressBar();
  try {
    while (run.finishedAt === null) {
      const { stage, stages, shardsDone, shards } = run.progress;
      const label =
        run.state === 'queued'
          ? 'queued'
          : `stage ${stage + 1} of ${stages}, ${shardsDone} of ${shards} shards`;
      bar.update((stage + shardsDone / (shards || 1)) / stages, `run ${run.id}: ${label}`);
      run = await client.get<Run>(`runs/${run.id}`, POLL);
    }
  } finally {
    bar.clear();
    process.off('SIGINT', cancel);
  }
  if (run.state !== 'done') throw new Error(run.error ?? `run ${run.id} was ${run.state}`);
  return run;
}

const digits = (score: number) => Number(score.toPrecision(4));

export function rankTable(rows: RankRow[]): string {
  return table(
    ['#', 'series', 'time', 'value', 'score'],
    rows.map((row, i) => [i + 1, formatSeries(row), time(row.t), row.v, digits(row.score)]),
  );
}

const LISTED_FINDINGS = 100;

interface RankResult extends Partial<SeriesName> {
  statistic?: number;
  critical?: number;
  outliers?: number;
  note?: string;
}

function describeRanking(rows: RankRow[], { summary }: Run): string {
  const {
    results = [],
    findings = [],
    findingCount = 0,
  } = summary as { results?: RankResult[]; findings?: Finding[]; findingCount?: number };
  const verdicts = results
    .filter(({ statistic, note }) => statistic !== undefined || note)
    .map(({ metric = '', tags = {}, statistic, critical, outliers, note }) => [
      formatSeries({ metric, tags }) || 'the source',
      statistic && digits(statistic),
      critical && digits(critical),
      outliers,
      note,
    ]);
  const listed = findings
    .slice(0, LISTED_FINDINGS)
    .sort((a, b) => a.from - b.from)
    .map((one) => [
      formatSeries(one),
      time(one.from),
      time(one.to - 1),
      one.type === 'outlier' ? one.reasons[0] : `It was ${one.condition}`,
    ]);
  const heading = `${plural(findingCount, 'finding')}${findingCount > listed.length ? `, of which the ${listed.length} strongest` : ''}:`;
  return [
    rankTable(rows),
    verdicts.length > 0 &&
      table(['tested', 'statistic', 'critical value', 'outliers', 'note'], verdicts),
    listed.length > 0 && `${heading}\n${table(['series', 'first', 'last', 'what'], listed)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function comparison({ rule, plainThreshold, for: waiting }: BacktestSummary): string {
  const row = (name: string, { sent, meanDelayMs }: typeof waiting) => [
    name,
    sent,
    meanDelayMs === null ? '' : meanDelayMs > 0 ? formatDuration(meanDelayMs) : 'none',
  ];
  return table(
    ['', 'events sent', 'mean wait'],
    [
      row('this rule', rule),
      row('plain threshold', plainThreshold),
      row('threshold with "for"', waiting),
    ],
  );
}

function describeBacktest(rows: BacktestRow[], run: Run): string {
  const summary = run.summary as BacktestSummary;
  const lines = rows.map((row) => [
    time(row.startedAt),
    formatSeries(row),
    row.verdict ?? 'pending',
    row.notifiedAt === null
      ? 'no'
      : row.notifiedAt > row.startedAt
        ? `after ${formatDuration(row.notifiedAt - row.startedAt)}`
        : 'at once',
    row.reasons.join('; '),
  ]);
  const totals = `Over ${plural(summary.readings, 'reading')}, this rule held ${plural(summary.rule.held, 'breach', 'breaches')} and found ${plural(summary.rule.sensorFaults, 'sensor fault')}.`;
  return [
    table(['started', 'series', 'verdict', 'sent', 'why'], lines),
    comparison(summary),
    totals,
  ].join('\n\n');
}

function describeScores(rows: ScoreRow[]): string {
  const anomalies = rows.filter(({ score }) => score >= 0.5);
  const lines = anomalies.map((row) => [formatSeries(row), time(row.t), digits(row.score)]);
  return `${table(['series', 'time', 'score'], lines)}\n\n${count(anomalies.length)} of ${count(rows.length)} readings score 0.5 or more. --csv and --json give them all.`;
}

export type Describer = (rows: never[], run: Run) => string;

const cellOf = (key: string, value: unknown) =>
  typeof value === 'number'
    ? key === 't'
      ? time(value)
      : value
    : typeof value === 'string'
      ? value
      : JSON.stringify(value);

function plainTable(rows: object[]): string {
  return table(
    Object.keys(rows[0] ?? {}),
    rows.map((row) => Object.entries(row).map(([key, value]) => cellOf(key, value))),
  );
}

const DESCRIBERS: Record<string, Describer | undefined> = {
  ...FAULT_DESCRIBERS,
  ...FORECAST_DESCRIBERS,
  rank: describeRanking,
  score: describeScores,
  backtest: describeBacktest,
};

/** JSON is the run with its rows under `rows`. It and CSV are streamed, as there may be millions. */
export async function printRun(
  client: Client,
  run: Run,
  { json, csv }: CommonOptions & { csv?: boolean },
  describe: Describer = DESCRIBERS[run.kind] ?? plainTable,
): Promise<void> {
  const path = `runs/${run.id}/rows`;
  if (!json && !csv) return console.log(describe(await client.get(path), run));
  const rows = await client.open('GET', path, { headers: csv ? { accept: 'text/csv' } : {} });
  if (!csv) process.stdout.write(`${JSON.stringify(run).slice(0, -1)},"rows":`);
  await pipeline(rows, process.stdout, { end: false });
  if (!csv) console.log('}');
}
