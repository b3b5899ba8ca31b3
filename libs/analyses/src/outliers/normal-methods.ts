// Three sigma, Grubbs, Tietjen-Moore and generalized ESD.
import {
  type Extreme,
  type Moments,
  NO_TAILS,
  type Tails,
  type TestResult,
  deviationOf,
  extendTails,
  generalizedEsd,
  grubbsCritical,
  mergeTails,
  momentsOfTails,
  studentUpperQuantile,
  seededRandom,
  tietjenMoore,
  tietjenMooreCritical,
} from '#algorithms';
import type { RankRequest } from '#domain';
import { short } from './fragments.js';
import {
  FINDING_CHANCE,
  type Judgement,
  type Method,
  NO_SCORE,
  type Scorer,
  TOO_LARGE,
  type Tally,
  tooFew,
} from './method.js';

const ALPHA = 0.05;
/**
 * The weight of an outlier that noise could give. Three beyond three sigma together are a finding.
 * A test's outliers may be any share of a small sample, so they only join a stronger neighbour.
 */
const SLIGHT = { sigma: 0.34, test: 0.0001 };
/** Spikes widen the deviation, so three sigma measures noise without this many at each end. */
const SET_ASIDE = { readings: 20, sigmas: 3 };
/** For each series, when there are several. */
const LISTED_STEPS = 10;

/** `size` is how many of the lowest and highest readings the test needs. */
function byTails(
  size: number,
  fewest: number,
  test: (tails: Tails, hasCompany: boolean) => Judgement | Promise<Judgement>,
): Method {
  return (): Tally<Tails> => {
    let tails = NO_TAILS;
    return {
      add: ({ t, x }) => void (tails = extendTails(tails, t, x[0], size)),
      save: () => tails,
      absorb: (saved) => void (tails = mergeTails(tails, saved, size)),
      async judge(hasCompany) {
        const all = momentsOfTails(tails);
        if (all.count < fewest) return tooFew(fewest);
        if (!Number.isFinite(all.squares)) return TOO_LARGE;
        if (all.squares === 0) return { report: { note: 'It is constant, so it has no outliers' } };
        const { report, scorer } = await test(tails, hasCompany);
        return { report: { mean: all.mean, deviation: deviationOf(all), ...report }, scorer };
      },
    };
  };
}

/** Scores outliers in standard deviations from the mean. `noise` is what they stand out from. */
function sigmaScorer(
  tails: Tails,
  noise: Moments,
  slight: number,
  isOutlier: (sigmas: number, t: number) => boolean,
): Scorer {
  const all = momentsOfTails(tails);
  const deviation = deviationOf(all);
  const reach = studentUpperQuantile(FINDING_CHANCE / all.count / 2, noise.count - 1);
  const beyondNoise = (reach * deviationOf(noise)) / deviation;
  return {
    scores: ({ t, x: [xs] }) =>
      xs.map((x, i) => {
        const sigmas = (x - all.mean) / deviation;
        return isOutlier(sigmas, t[i]) ? Math.abs(sigmas) : NO_SCORE;
      }),
    finding: {
      weight: (score) => (score > beyondNoise ? 1 : slight),
      reason: (score) => `It lay ${short(score)} standard deviations from the mean`,
    },
  };
}

function concluded(
  tails: Tails,
  { outliers, statistic, critical }: TestResult,
  more?: object,
): Judgement {
  const report = { statistic, critical, ...more };
  if (outliers.length === 0) return { report };
  const times = new Set(outliers.map(({ t }) => t));
  const all = momentsOfTails(tails);
  const rest = momentsOfTails({ ...tails, ends: tails.ends.filter(({ t }) => !times.has(t)) });
  const least = Math.min(...outliers.map(({ x }) => Math.abs((x - all.mean) / deviationOf(all))));
  const isOutlier = (sigmas: number, t: number) => Math.abs(sigmas) >= least && times.has(t);
  return { report, scorer: sigmaScorer(tails, rest, SLIGHT.test, isOutlier) };
}

/** Many series have the same number of readings, and so the same critical value. */
function remembered<T>(work: (count: number) => T): (count: number) => T {
  const known = new Map<number, T>();
  return (count) => known.get(count) ?? known.set(count, work(count)).get(count)!;
}

export function threeSigma({ sigmas: critical = 3, side = 'both' }: RankRequest): Method {
  const outward = (sigmas: number) =>
    side === 'both' ? Math.abs(sigmas) : side === 'upper' ? sigmas : -sigmas;
  return byTails(SET_ASIDE.readings, 2, (tails) => {
    const all = momentsOfTails(tails);
    const statistic = Math.max(
      ...tails.ends.map(({ x }) => outward((x - all.mean) / deviationOf(all))),
    );
    const isNoise = ({ x }: Extreme) =>
      Math.abs(x - all.mean) <= SET_ASIDE.sigmas * deviationOf(all);
    const noise = momentsOfTails({ ...tails, ends: tails.ends.filter(isNoise) });
    const isBlind = (all.count - 1) / Math.sqrt(all.count) <= critical;
    const note = isBlind
      ? `Too few readings: none of ${all.count} can lie ${critical} standard deviations from their mean`
      : undefined;
    return {
      report: { statistic, critical, note },
      scorer:
        statistic > critical
          ? sigmaScorer(tails, noise, SLIGHT.sigma, (sigmas) => outward(sigmas) > critical)
          : undefined,
    };
  });
}

export function grubbs({ alpha = ALPHA, side = 'both' }: RankRequest): Method {
  const criticalAt = remembered((count) => grubbsCritical(count, alpha, side));
  return byTails(1, 3, (tails) => concluded(tails, generalizedEsd(tails, 1, side, criticalAt)));
}

export function esd({ k = 10, alpha = ALPHA, side = 'both' }: RankRequest): Method {
  const criticalAt = remembered((count) => grubbsCritical(count, alpha, side));
  return byTails(k, 3, (tails, hasCompany) => {
    // Outliers are a minority, and the last few readings of a sample would often pass for some.
    const most = Math.min(k, (momentsOfTails(tails).count - 1) >> 1);
    const result = generalizedEsd(tails, most, side, criticalAt);
    const steps = result.steps.map(({ x, ...step }) => ({ removed: x, ...step }));
    return concluded(tails, result, { steps: hasCompany ? steps.slice(0, LISTED_STEPS) : steps });
  });
}

export function tietjenMooreTest({
  k = 2,
  alpha = ALPHA,
  side = 'both',
  seed,
}: RankRequest): Method {
  const criticalAt = remembered(async (count) => {
    // Simulations are slow, and a long row of them must not keep the worker from its other duties.
    await new Promise((resume) => setTimeout(resume));
    return tietjenMooreCritical(count, k, alpha, side, seededRandom(String(seed)));
  });
  return byTails(k, k + 2, async (tails) =>
    concluded(tails, tietjenMoore(tails, k, side, await criticalAt(momentsOfTails(tails).count))),
  );
}
