// Ranking the times of a source, by all of its series at once.
import {
  type CoMoments,
  type RowScorer,
  chiSquaredUpperQuantile,
  coMomentsOf,
  mahalanobis,
  mergeCoMoments,
  nearestSampled,
  seededRandom,
  standardiser,
} from '#algorithms';
import { type RankRequest, formatSeries, ranksResiduals } from '#domain';
import { short } from './fragments.js';
import { FINDING_CHANCE, type Judgement, type Method, TOO_LARGE, type Tally } from './method.js';
import { type Subject, countOf } from './subjects.js';
import type { Table } from './tables.js';

const NO_ROWS: CoMoments = { count: 0, means: [], products: [] };
/** Residuals are mostly zero, so their tails reach much farther than a normal's. */
const RESIDUAL_MARGIN = 2;

function judgeSource(
  request: RankRequest,
  subject: Subject,
  moments: CoMoments,
  fewest: number,
  fit: () => RowScorer & { dependent: number[] },
): Judgement {
  const { count } = moments;
  const counts = { aligned: count, unaligned: countOf(subject) - count };
  if (count < fewest) {
    const note = `Too few readings: this needs at least ${fewest} times at which every series has one`;
    return { report: { ...counts, note } };
  }
  if (!moments.products.flat().every(Number.isFinite)) return TOO_LARGE;
  const model = fit();
  const freedom = subject.members.length - model.dependent.length;
  if (freedom === 0)
    return { report: { ...counts, note: 'Every series is constant, so there are no outliers' } };

  const leftOut = model.dependent.map((column) => formatSeries(subject.members[column].series));
  const note =
    leftOut.length > 0
      ? `Left out, as constant or as following from other series: ${leftOut.join('; ')}`
      : undefined;
  const critical =
    Math.sqrt(chiSquaredUpperQuantile(FINDING_CHANCE / count, freedom)) *
    (ranksResiduals(request) ? RESIDUAL_MARGIN : 1);
  const standardise = standardiser(moments);
  const row = new Float64Array(subject.members.length);
  return {
    report: { ...counts, critical, note },
    scorer: {
      scores: ({ t, x }) => t.map((time, at) => model.score(standardise(x, at, row), time)),
      blame: ({ t, x }, at) => model.blame(standardise(x, at, row), t[at]),
      finding: {
        weight: (score) => (score > critical ? 1 : 0),
        reason: (score) =>
          `It contributed most to a distance of ${short(score)} from its source's usual readings, where noise stays under ${short(critical)}`,
      },
    },
  };
}

export function mahalanobisMethod(request: RankRequest): Method {
  return (subject): Tally<CoMoments> => {
    let moments = NO_ROWS;
    const absorb = (saved: CoMoments) => void (moments = mergeCoMoments(moments, saved));
    return {
      add: ({ x }) => absorb(coMomentsOf(x)),
      save: () => moments,
      absorb,
      // With one row fewer, all rows would be equally far from the mean.
      judge: () =>
        judgeSource(request, subject, moments, subject.members.length + 2, () =>
          mahalanobis(moments),
        ),
    };
  };
}

interface Candidate {
  key: number;
  t: number;
  x: number[];
}

/**
 * Which rows align is not known in advance, so positions cannot be drawn. Instead, as in Ciolofan et
 * al. (2016), each row gets a random key, and the rows with the smallest keys are the sample.
 */
export function sourceSampling(request: RankRequest): Method {
  const { samples, sampleSize, seed } = request;
  const trim = (draw: Candidate[]) =>
    draw.sort((a, b) => a.key - b.key || a.t - b.t).splice(sampleSize);

  return (subject): Tally<{ moments: CoMoments; draws: Candidate[][] }> => {
    let moments = NO_ROWS;
    const draws = Array.from({ length: samples }, (): Candidate[] => []);

    function add({ window, t, x }: Table): void {
      moments = mergeCoMoments(moments, coMomentsOf(x));
      const random = seededRandom(`${seed} ${subject.lead.series.source} ${window.own.start}`);
      for (const draw of draws) {
        for (let at = 0; at < t.length; at++) {
          const key = random();
          if (draw.length >= sampleSize && key > draw[sampleSize - 1].key) continue;
          if (draw.push({ key, t: t[at], x: x.map((column) => column[at]) }) % sampleSize === 0)
            trim(draw);
        }
        trim(draw);
      }
    }

    function fit() {
      const standardise = standardiser(moments);
      const sampled = draws.map((draw) =>
        draw.map(({ t, x }) => ({
          t,
          row: standardise(
            x.map((value) => [value]),
            0,
          ),
        })),
      );
      const dependent = moments.products.flatMap((row, column) =>
        row[column] > 0 ? [] : [column],
      );
      return { ...nearestSampled(sampled), dependent };
    }

    return {
      add,
      save: () => ({ moments, draws }),
      absorb(saved) {
        moments = mergeCoMoments(moments, saved.moments);
        draws.forEach((draw, d) => {
          draw.push(...saved.draws[d]);
          trim(draw);
        });
      },
      judge: () => judgeSource(request, subject, moments, 2, fit),
    };
  };
}
