// Replays a rule over stored readings with the live state machine, beside two plain thresholds.
import { type Change, Knowledge, type Part, Watch, upstreamRange } from '#alerting';
import {
  type BacktestRequest,
  type BacktestRow,
  type BacktestSummary,
  InputError,
  type RuleRequest,
  type Series,
  type Upstream,
  backtestRowSchema,
  timeRange,
} from '#domain';
import {
  type Analysis,
  ROWS_PER_PAGE,
  type Stage,
  type StepContext,
  evenSpans,
  total,
} from './analysis.js';
import { readWhole, scanTogether } from './scan.js';
import { indexSeries } from './series-index.js';

const DEFAULT_SHARDS = 16;
/** Episodes carry their reasons, so far fewer fit in memory than other rows. */
const MAX_EPISODES = 200_000;
/** Shorter than any gap between readings, so it means one more reading. */
const ONE_MORE_READING = '1ms';

interface Input {
  sources: Series[][];
  upstream: Map<number, Upstream[]>;
  /** Timers run on to here after the last reading. */
  untilMs: number;
}

interface Tally {
  sent: number;
  delayMs: number;
}

interface Output {
  series: number;
  readings: number;
  rows: BacktestRow[];
  plainThreshold: Tally;
  for: Tally;
}

function checkEpisodes(count: number): void {
  if (count > MAX_EPISODES)
    throw new InputError(
      `The rule has over ${MAX_EPISODES} episodes here. Select less, or a shorter time.`,
    );
}

function withoutVerdicts(rule: RuleRequest, duration: string): RuleRequest {
  const plain = { for: duration, clear: undefined, clearFor: undefined };
  return {
    ...rule,
    ...plain,
    overrides: rule.overrides?.map((override) => ({ ...override, ...plain })),
  };
}

function tallyInto(tally: Tally): (change: Change) => void {
  return ({ episode: { state, startedAt, notifiedAt }, announce }) => {
    if (!announce || state !== 'firing') return;
    tally.sent++;
    tally.delayMs += notifiedAt! - startedAt;
  };
}

async function loadUpstream(
  watch: Watch,
  parts: Part[],
  input: Input,
  context: StepContext,
): Promise<void> {
  if (input.upstream.size === 0) return;
  for (const [member, { from, to }] of watch.breachSpans(parts)) {
    const links = input.upstream.get(member.series.id) ?? [];
    const readings = await readWhole(
      context,
      links.map((link) => upstreamRange(link, from, to)),
    );
    member.upstream = links.map((link, i) => ({ ...link, readings: readings[i] }));
  }
}

async function replaySource(
  request: BacktestRequest,
  source: Series[],
  input: Input,
  context: StepContext,
  output: Output,
): Promise<void> {
  const { rule, compareFor = ONE_MORE_READING } = request;
  const range = timeRange(request);
  const rows = new Map<string, BacktestRow>();
  const record = ({
    series: { id, metric, tags },
    episode,
  }: Pick<Change, 'series' | 'episode'>) => {
    checkEpisodes(
      output.rows.length +
        rows.set(`${id} ${episode.startedAt} ${episode.check}`, { metric, tags, ...episode }).size,
    );
  };
  const watchOf = (played: RuleRequest) => new Watch(new Knowledge(played), source);
  const players = [
    { watch: watchOf(rule), onChange: record },
    { watch: watchOf(withoutVerdicts(rule, '0s')), onChange: tallyInto(output.plainThreshold) },
    { watch: watchOf(withoutVerdicts(rule, compareFor)), onChange: tallyInto(output.for) },
  ];
  // The plain watches follow only the selected series, which the first has among its members.
  const [{ watch: main }] = players;
  const positions = new Map(main.members.map(({ series }, i) => [series.id, i]));
  const pick = <T>(watch: Watch, all: T[]) =>
    watch.members.map(({ series }) => all[positions.get(series.id)!]);

  if (request.from !== undefined) {
    const history = await readWhole(context, main.historyBefore([], range.from));
    for (const { watch } of players) watch.warm(pick(watch, history));
  }
  const indexes = await indexSeries(
    context,
    main.members.map(({ series }) => ({ series, ...range })),
  );
  for await (const turn of scanTogether(context, indexes)) {
    for (const { watch, onChange } of players) {
      const parts = pick(watch, turn)
        .map((readings, i) => ({ member: watch.members[i], readings }))
        .filter(({ readings }) => readings.t.length > 0);
      await loadUpstream(watch, parts, input, context);
      watch.replay(parts, onChange);
    }
  }
  for (const { watch, onChange } of players) watch.runClock(input.untilMs, onChange);
  main.openEpisodes().forEach(record);

  const selected = indexes.filter((_, i) => main.members[i].settingsAt);
  output.series += selected.length;
  output.readings += total(selected, (index) => index.count);
  for (const row of rows.values()) output.rows.push(row);
}

function summarise(outputs: Output[], rows: BacktestRow[]): BacktestSummary {
  const strategy = (tallies: Tally[]) => {
    const sent = total(tallies, (tally) => tally.sent);
    return {
      sent,
      meanDelayMs: sent > 0 ? Math.round(total(tallies, ({ delayMs }) => delayMs) / sent) : null,
    };
  };
  const having = (verdict: BacktestRow['verdict']) => rows.filter((row) => row.verdict === verdict);
  return {
    series: total(outputs, ({ series }) => series),
    readings: total(outputs, ({ readings }) => readings),
    rule: {
      ...strategy(
        having('event').map(({ startedAt, notifiedAt }) => ({
          sent: 1,
          delayMs: notifiedAt! - startedAt,
        })),
      ),
      held: having('glitch').length,
      sensorFaults: having('sensor-fault').length,
    },
    plainThreshold: strategy(outputs.map((output) => output.plainThreshold)),
    for: strategy(outputs.map((output) => output.for)),
  };
}

const replay: Stage<BacktestRequest, Input, Output> = {
  async map(request, input, context) {
    const output = {
      series: 0,
      readings: 0,
      rows: [],
      plainThreshold: { sent: 0, delayMs: 0 },
      for: { sent: 0, delayMs: 0 },
    };
    for (const source of input.sources) await replaySource(request, source, input, context, output);
    return { output };
  },
  async reduce(_, outputs) {
    checkEpisodes(total(outputs, ({ rows }) => rows.length));
    const rows = outputs.flatMap((output) => output.rows).sort((a, b) => a.startedAt - b.startedAt);
    const pages = evenSpans(rows.length, Math.ceil(rows.length / ROWS_PER_PAGE)).map(
      ({ start, end }) => rows.slice(start, end),
    );
    return { summary: summarise(outputs, rows), pages };
  },
};

export const backtest: Analysis<BacktestRequest> = {
  columns: Object.keys(backtestRowSchema.shape),
  async plan(request, catalog): Promise<Input[]> {
    const selected = (await catalog.select(request.rule.select, request)).map(
      ({ series }) => series,
    );
    const sources = await catalog.sourcesOf(selected);
    const upstream = await catalog.upstreamOf(selected);
    const untilMs = request.to ?? catalog.nowMs;
    return evenSpans(sources.length, request.shards ?? DEFAULT_SHARDS).map(({ start, end }) => ({
      sources: sources.slice(start, end),
      upstream,
      untilMs,
    }));
  },
  stages: [replay],
};
