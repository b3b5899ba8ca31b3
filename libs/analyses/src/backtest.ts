// Replays a rule over stored readings with the live state machine, beside two plain thresholds.
import { type Change, Knowledge, type Part, Watch, upstreamRange } from '#alerting';
import {
  type BacktestRequest,
  type BacktestRow,
  type BacktestSummary,
  type Condition,
  InputError,
  type RuleRequest,
  type Readings,
  type Series,
  type StoredModel,
  type Upstream,
  allocateReadings,
  backtestRowSchema,
  timeRange,
  withoutRejected,
} from '#domain';
import {
  type Analysis,
  ROWS_PER_PAGE,
  type Stage,
  type StepContext,
  evenSpans,
  total,
} from './analysis.js';
import { checkReadings } from './limits.js';
import { readWhole, scanTogether } from './scan.js';
import { indexSeries } from './series-index.js';

const DEFAULT_SHARDS = 16;
/** Episodes carry their reasons, so far fewer fit in memory than other rows. */
const MAX_EPISODES = 200_000;
/** Shorter than any gap between readings, so it means one more reading. */
const ONE_MORE_READING = '1ms';

/** A rule that forecasts or classifies takes long over a reading, and must not hold up the job's lock. */
const SLOW_READINGS_PER_TURN = 2000;
const isSlow = ({ when }: RuleRequest) => Boolean(when.forecast ?? when.fault);

interface Input {
  sources: Series[][];
  upstream: Map<number, Upstream[]>;
  /** Timers run on to here after the last reading. */
  untilMs: number;
  /** Of the model that a fault rule names. */
  version?: number;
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

/** What a forecast is compared with: a threshold at its limit. */
function plainCondition(when: Condition): Condition {
  if (!when.forecast) return when;
  const { above, below } = when.forecast;
  return { above, below };
}

function withoutVerdicts(rule: RuleRequest, duration: string): RuleRequest {
  const plain = { for: duration, clear: undefined, clearFor: undefined };
  return {
    ...rule,
    ...plain,
    when: plainCondition(rule.when),
    overrides: rule.overrides?.map((override) => ({
      ...override,
      ...plain,
      ...(override.when && { when: plainCondition(override.when) }),
    })),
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
  model?: StoredModel,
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
  const watchOf = (played: RuleRequest) => new Watch(new Knowledge(played, model), source);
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

  if (main.members.length === 0) return;
  const past = main.historyBefore([], range.from);
  const history =
    request.from === undefined
      ? past.map(() => allocateReadings(0))
      : await readWhole(context, past);
  const ranges = main.members.map(({ series }) => ({ series, ...range }));
  const rejected = main.skipsRejected
    ? await context.rejectedOf(past.map((before) => ({ ...before, to: range.to })))
    : [];
  const kept = (all: Readings[]) =>
    all.map((readings, i) => withoutRejected(readings, rejected[i] ?? []));
  for (const { watch } of players) watch.warm(pick(watch, kept(history)));
  const indexes = await indexSeries(context, ranges);
  const perTurn = isSlow(rule) ? SLOW_READINGS_PER_TURN : undefined;
  for await (const turn of scanTogether(context, indexes, perTurn)) {
    for (const { watch, onChange } of players) {
      const parts = pick(watch, kept(turn))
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
    const name = request.rule.when.fault?.model;
    const model = name === undefined ? undefined : await context.model(name, input.version);
    for (const source of input.sources)
      await replaySource(request, source, input, context, output, model);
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
    const readings = await catalog.readingsIn(selected, timeRange(request));
    checkReadings(isSlow(request.rule) ? 'slowBacktest' : 'backtest', readings);
    const sources = await catalog.sourcesOf(selected);
    const upstream = await catalog.upstreamOf(selected);
    const untilMs = request.to ?? catalog.nowMs;
    const name = request.rule.when.fault?.model;
    const version = name === undefined ? undefined : (await catalog.model(name)).info.version;
    return evenSpans(sources.length, request.shards ?? DEFAULT_SHARDS).map(({ start, end }) => ({
      sources: sources.slice(start, end),
      upstream,
      untilMs,
      version,
    }));
  },
  stages: [replay],
};
