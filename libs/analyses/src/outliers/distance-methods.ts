// The k-th nearest neighbour, and Knorr and Ng's outliers.
import {
  Cells,
  cellWidthFor,
  difference,
  kthDistances,
  scoringSpread,
  sparseCounts,
} from '#algorithms';
import { InputError, type RankRequest, firstAtOrAfter, formatSeries } from '#domain';
import { limitOf } from '../rank/result.js';
import { type Method, NO_SCORE, type Scorer, type Tally, tooFew } from './method.js';
import { countOf } from './subjects.js';

/** How many values a series' summary may keep: all of a series up to `whole`, and else `part`. */
const ROOM = { whole: 2_000_000, part: 250_000 };
const SPREAD_SAMPLE = 200;

interface SavedCells {
  values: Float64Array;
  width: number;
}

const saveCells = (cells: Cells): SavedCells => ({
  values: cells.sorted().slice(),
  width: cells.width,
});

/** Gives a reading the score of its value, if that is at least `least`. */
function lookUp(sorted: Float64Array, scores: Float64Array, least: number): Scorer['scores'] {
  const values = sorted.filter((_, i) => scores[i] >= least);
  const kept = scores.filter((score) => score >= least);
  return ({ x: [xs] }) =>
    xs.map((x) => {
      const at = firstAtOrAfter(values, x);
      return at < values.length && values[at] === x ? kept[at] : NO_SCORE;
    });
}

export function knn(request: RankRequest): Method {
  const { k = 5 } = request;
  const top = limitOf(request);
  return (subject): Tally<SavedCells & Record<'xs' | 'steps' | 'levels', number[]>> => {
    const count = countOf(subject);
    const cells = new Cells(
      k + 1,
      count <= ROOM.whole ? count : Math.max(ROOM.part, Math.min(8 * top, 4 * ROOM.whole)),
    );
    const [xs, steps, levels]: number[][] = [[], [], []];
    // A stride that is no whole number keeps out of step with any cycle.
    const stride = Math.max(count / SPREAD_SAMPLE / Math.SQRT2, 1);
    return {
      add({ window: { own }, x: [x], v: [v] }) {
        cells.add(x);
        for (let n = Math.ceil(own.start / stride); n * stride < own.end; n++) {
          const at = Math.max(Math.floor(n * stride) - own.start, 0);
          xs.push(x[at]);
          levels.push(v[at]);
          if (at > 0) steps.push(Math.abs(difference(v[at], v[at - 1])));
        }
      },
      save: () => ({ ...saveCells(cells), xs, steps, levels }),
      absorb(saved) {
        cells.add(saved.values, saved.width);
        xs.push(...saved.xs);
        steps.push(...saved.steps);
        levels.push(...saved.levels);
      },
      judge(hasCompany) {
        if (count <= k) return tooFew(k + 1);
        const sorted = cells.sorted();
        const spread = scoringSpread(xs, steps, levels[0]);
        const scale = (distance: number) =>
          Math.min(distance / (hasCompany ? spread : 1), Number.MAX_VALUE);
        const scores = kthDistances(sorted, k).map(scale);
        const last = scores.toSorted().at(-top) ?? 0;
        // Distances within a cell are lost, so only those past its width are known to be right.
        const finest = scale(cells.width);
        const note =
          last < finest
            ? `It has too many distinct values to tell distances under ${cells.width} apart, so those readings give no rows`
            : undefined;
        return {
          report: { spread, note },
          scorer: { scores: lookUp(sorted, scores, Math.max(last, finest)) },
        };
      },
    };
  };
}

export function knorrNg(request: RankRequest): Method {
  const { k = 5 } = request;
  const distance = request.distance!;
  const width = cellWidthFor(distance);
  return (subject): Tally<SavedCells> => {
    const cells = new Cells(k + 1, ROOM.whole, width);
    function checked(): SavedCells {
      const saved = saveCells(cells);
      if (saved.width === width) return saved;
      throw new InputError(
        `${formatSeries(subject.lead.series)} has over ${ROOM.whole} readings in thinly filled cells. Give a larger distance or a smaller k.`,
      );
    }
    return {
      add: ({ x }) => cells.add(x[0]),
      save: checked,
      absorb: (saved) => cells.add(saved.values),
      judge() {
        if (countOf(subject) <= k) return tooFew(k + 1);
        const { values } = checked();
        // The score is the number of neighbours that an outlier lacks.
        const scores = sparseCounts(values, k, distance).map((near) =>
          near > 0 ? k + 1 - near : 0,
        );
        const reason = (score: number) => `Other readings within ${distance} of it: ${k - score}`;
        return {
          report: {},
          scorer: { scores: lookUp(values, scores, 1), finding: { weight: () => 1, reason } },
        };
      },
    };
  };
}
