// The first stage of a ranking: draw each series' samples, then plan the scoring.
import {
  InputError,
  LIMITS,
  type RankRequest,
  type SeriesName,
  type SeriesRange,
  seeksFindings,
} from '#domain';
import { type Catalog, type Stage, type StepContext, evenSpans, total } from '../analysis.js';
import { SCREEN_READINGS } from '../outliers/screen.js';
import { type SeriesIndex, fetchWindows, indexSeries, widen } from '../series-index.js';
import { Scoring, decodeForNow, reachOf, skipsBlocks } from './pieces.js';
import type { Haul } from './result.js';
import { type SampledSeries, Sampler } from './sampler.js';
import { dropHopelessBlocks, shortlist } from './shortlist.js';
import { SUMMARY_SERIES, type Span, checkRankingSize, shardsFor, shareOut } from './spans.js';

/** Bounds a part's samples to some tens of megabytes. */
const SAMPLED_ROWS_PER_PART = 200_000;
/** About a tenth of a second of work. */
const READINGS_PER_SHARD = { top: 4_000_000, all: 500_000 };
/** With a sampled row in so few readings, it is quicker to decode them all. */
const DENSE = 256;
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
  blocks: number;
  seriesWithReadings: number;
  ids: number[];
  series: SeriesSummary[];
}

interface SampleOutput {
  summary: PartSummary;
  /** The readings that are left for the second stage, and what the others gave. */
  unscored: number;
  /** Of those readings, the ones in blocks that may be read. */
  shortlisted: number;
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
    const { index, positions } = sampler;
    if (index.count <= Math.min(DENSE * positions.length, SCREEN_READINGS)) {
      yield { index, start: 0, end: index.count, sampler, positions };
      continue;
    }
    for (const position of positions) {
      const { start, end } = widen({ index, start: position, end: position + 1 }, reach);
      yield { index, start, end, sampler, positions: [position] };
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
  for await (const page of fetchWindows(context, windowsOf(request, samplers))) {
    for (const [{ sampler, start, positions }, stored] of page) {
      const readings = decodeForNow(stored);
      for (const position of positions) sampler.add(readings, position - start);
    }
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
  for await (const page of fetchWindows(context, wholes)) {
    for (const [whole, stored] of page) {
      const readings = decodeForNow(stored);
      const sampler = new Sampler(request, whole.series, whole.number, whole.index);
      for (const position of sampler.positions) sampler.add(readings, position);
      const sampled = sampler.finish(scoring.top.threshold);
      scoring.screen(scoring.plan(sampled, whole, true)[0], readings);
      yield sampled;
    }
  }
}

export const sampleStage: Stage<RankRequest, SampleInput, SampleOutput> = {
  async map(request, { firstSeries, ranges }, context) {
    const chosen = (await indexSeries(context, ranges))
      .map((index, i) => ({ series: ranges[i].series, number: firstSeries + i, index }))
      .filter(({ index }) => index.count > 0);
    const readings = total(chosen, ({ index }) => index.count);
    checkRankingSize(request, readings, 1);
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
      readings,
      blocks: total(chosen, ({ index }) => index.blocks.length),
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
    if (skipsBlocks(request)) dropHopelessBlocks(request, long);
    const shortlisted = total(long, ({ index }) =>
      Math.min(
        total(index.blocks, ({ count }) => count),
        index.count,
      ),
    );
    return {
      output: { summary, unscored, shortlisted, haul: scoring.haul() },
      detail: long.map(shortlist),
    };
  },

  async reduce(request, outputs): Promise<ScoreInput[]> {
    const unscored = outputs.map((output) => output.unscored);
    const readings = total(outputs, ({ summary }) => summary.readings);
    const work = total(outputs, (output) => output.shortlisted);
    const perShard = READINGS_PER_SHARD[request.top === 'all' ? 'all' : 'top'];
    const shards = request.shards ?? shardsFor(work, perShard, unscored.filter(Boolean).length);
    checkRankingSize(request, readings, shards);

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
