// The first stage of a ranking: draw each series' samples, then plan the scoring.
import {
  InputError,
  LIMITS,
  type RankRequest,
  type SeriesName,
  type SeriesRange,
  ranksResiduals,
  seeksFindings,
} from '#domain';
import { type Catalog, type Stage, type StepContext, evenSpans, total } from '../analysis.js';
import { SCREEN_READINGS } from '../outliers/screen.js';
import { type SeriesIndex, indexSeries, readWindows, widen } from '../series-index.js';
import { Scoring, reachOf } from './pieces.js';
import type { Haul } from './result.js';
import { type SampledSeries, Sampler } from './sampler.js';
import { SUMMARY_SERIES, type Span, checkRowCount, shardsFor, shareOut } from './spans.js';

/** Bounds a part's samples to some tens of megabytes. */
const SAMPLED_ROWS_PER_PART = 200_000;
/** Scoring values skips most blocks, so it takes more readings to keep a job busy. */
const READINGS_PER_SHARD = { value: 16_000_000, residual: 4_000_000, all: 500_000 };
/** Up to this `top`, every part's best rows fit in one reduce step. */
const EARLY_ROWS = 1000;

export interface SampleInput {
  /** The number of the first series here, among all of the run's. */
  firstSeries: number;
  ranges: SeriesRange[];
}

export interface SeriesSummary extends SeriesName {
  spread: number;
  sample?: { t: number; v: number }[];
}

export interface PartSummary {
  readings: number;
  seriesWithReadings: number;
  ids: number[];
  series: SeriesSummary[];
}

interface SampleOutput {
  summary: PartSummary;
  /** The readings that are left for the second stage, and what the others gave. */
  unscored: number;
  haul: Haul;
}

export interface ScoreInput {
  spans: Span[];
  isScaled: boolean;
  /** Only the first shard carries these on to the last reduce step. */
  earlier?: { parts: PartSummary[]; haul: Haul };
}

interface Chosen {
  series: SeriesName;
  number: number;
  index: SeriesIndex;
}

export async function planSampling(request: RankRequest, catalog: Catalog): Promise<SampleInput[]> {
  const ordered = await catalog.select(request.select, request);
  const rowsEach = Math.max(request.samples * request.sampleSize, 100);
  const parts = Math.max(
    Math.ceil((ordered.length * rowsEach) / SAMPLED_ROWS_PER_PART),
    request.shards ?? 1,
  );
  if (parts > LIMITS.shardsPerStage) {
    throw new InputError(
      `${ordered.length} series with ${rowsEach} sampled readings each would need over ${LIMITS.shardsPerStage} shards. Select less, or sample less.`,
    );
  }
  return evenSpans(ordered.length, parts).map(({ start, end }) => ({
    firstSeries: start,
    ranges: ordered.slice(start, end),
  }));
}

function* windowsOf(request: RankRequest, samplers: Sampler[]) {
  const reach = reachOf(request);
  for (const sampler of samplers) {
    for (const position of sampler.positions) {
      const { index, start, end } = widen(
        { index: sampler.index, start: position, end: position + 1 },
        reach,
      );
      yield { index, start, end, sampler, at: position - start };
    }
  }
}

/** Reads only the blocks that hold sampled rows. */
async function sampleLong(
  request: RankRequest,
  chosen: Chosen[],
  context: StepContext,
): Promise<SampledSeries[]> {
  const samplers = chosen.map(
    ({ series, number, index }) => new Sampler(request, series, number, index),
  );
  for await (const page of readWindows(context, windowsOf(request, samplers))) {
    for (const [{ sampler, at }, readings] of page) sampler.add(readings, at);
  }
  return samplers.map((sampler) => sampler.finish());
}

/** Sampling a short series reads all of it, so it is scored there and then. */
async function* rankShort(
  request: RankRequest,
  chosen: Chosen[],
  scoring: Scoring,
  context: StepContext,
): AsyncGenerator<SampledSeries> {
  const wholes = chosen.map(({ series, number, index }) => ({
    series,
    number,
    index,
    start: 0,
    end: index.count,
  }));
  for await (const page of readWindows(context, wholes)) {
    for (const [whole, readings] of page) {
      const sampler = new Sampler(request, whole.series, whole.number, whole.index);
      for (const position of sampler.positions) sampler.add(readings, position);
      const sampled = sampler.finish(scoring.top.threshold);
      scoring.score(scoring.plan(sampled, whole, true)[0], readings);
      yield sampled;
    }
  }
}

export const sampleStage: Stage<RankRequest, SampleInput, SampleOutput> = {
  async map(request, { firstSeries, ranges }, context) {
    const chosen = (await indexSeries(context, ranges))
      .map((index, i) => ({ series: ranges[i].series, number: firstSeries + i, index }))
      .filter(({ index }) => index.count > 0);
    // With one series here, it is not yet known whether scores are to be scaled.
    const mayScore =
      chosen.length > 1 &&
      seeksFindings(request) &&
      request.top !== 'all' &&
      request.top <= EARLY_ROWS;
    const isShort = ({ index }: Chosen) => mayScore && index.count <= SCREEN_READINGS;

    const scoring = new Scoring(request);
    const long = await sampleLong(
      request,
      chosen.filter((one) => !isShort(one)),
      context,
    );
    const isListed = firstSeries + ranges.length <= SUMMARY_SERIES;
    const listed = isListed ? [...long] : [];
    for await (const sampled of rankShort(request, chosen.filter(isShort), scoring, context))
      if (isListed) listed.push(sampled);

    const summary = {
      readings: total(chosen, ({ index }) => index.count),
      seriesWithReadings: chosen.length,
      ids: ranges.map(({ series }) => series.id),
      series: listed
        .sort((a, b) => a.number - b.number)
        .map(({ number, spread, rows }) => {
          const { metric, tags } = ranges[number - firstSeries].series;
          const sample =
            request.samples === 1 ? rows.t.map((t, i) => ({ t, v: rows.v[i] })) : undefined;
          return { metric, tags, spread, sample };
        }),
    };
    const unscored = total(long, ({ index }) => index.count);
    return { output: { summary, unscored, haul: scoring.haul() }, detail: long };
  },

  async reduce(request, outputs): Promise<ScoreInput[]> {
    const unscored = outputs.map((output) => output.unscored);
    const readings = total(unscored, (count) => count);
    const perShard =
      READINGS_PER_SHARD[
        request.top === 'all' ? 'all' : ranksResiduals(request) ? 'residual' : 'value'
      ];
    const shards = request.shards ?? shardsFor(readings, perShard, unscored.filter(Boolean).length);
    checkRowCount(request, readings, shards);

    const parts = outputs.map(({ summary }) => summary);
    const scoring = new Scoring(request);
    for (const { haul } of outputs) scoring.take(haul);
    const isScaled = total(parts, (part) => part.seriesWithReadings) > 1;
    return shareOut(unscored, shards).map((spans, shard) => ({
      spans,
      isScaled,
      earlier: shard === 0 ? { parts, haul: scoring.haul() } : undefined,
    }));
  },
};
