// The k-th nearest neighbour, and Knorr and Ng's outliers.
import { Cells, cellWidthFor, difference, scoringSpread, sparseCounts } from '#algorithms';
import { InputError, type RankRequest, firstAtOrAfter, formatSeries } from '#domain';
import { evenSpans } from '../analysis.js';
import { limitOf } from '../rank/result.js';
import { type Scored, farthestInBands, farthestInCells, scoredWhere } from './farthest.js';
import { type Method, NO_SCORE, type Scorer, type Tally, tooFew } from './method.js';
import { countOf, isSplit } from './subjects.js';

/** How many values may be held at once, and how many a long series' summary for knn keeps. */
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

/** Gives a reading the score of its value, if that has one. */
function lookUp({ values, scores }: Scored): Scorer['scores'] {
  return ({ x: [xs] }) =>
    xs.map((x) => {
      const at = firstAtOrAfter(values, x);
      return at < values.length && values[at] === x ? scores[at] : NO_SCORE;
    });
}

type SavedNeighbours = SavedCells & Record<'xs' | 'steps' | 'levels', number[]> & { best?: Scored };

export function knn(request: RankRequest): Method {
  const { k = 5 } = request;
  const top = limitOf(request);
  return (subject): Tally<SavedNeighbours> => {
    const count = countOf(subject);
    let cells = new Cells(k + 1, isSplit(subject) ? ROOM.part : count);
    let best: Scored | undefined;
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
      save: () => ({ ...saveCells(cells), xs, steps, levels, best }),
      absorb(saved) {
        cells.add(saved.values, saved.width);
        xs.push(...saved.xs);
        steps.push(...saved.steps);
        levels.push(...saved.levels);
        best = saved.best;
      },
      async refine(reread) {
        async function* values() {
          for await (const { x } of reread()) yield x[0];
        }
        const rising = xs.toSorted((a, b) => a - b);
        const bands = evenSpans(rising.length, Math.ceil(count / ROOM.whole));
        const edges = bands.slice(1).map(({ start }) => rising[start]);
        best = farthestInCells(cells, k, top) ?? (await farthestInBands(values, edges, k, top));
        cells = new Cells(k + 1, 0);
      },
      judge(hasCompany) {
        if (count <= k) return tooFew(k + 1);
        const spread = scoringSpread(xs, steps, levels[0]);
        const { values, scores } = best ?? farthestInCells(cells, k, top)!;
        const scaled = scores.map((distance) =>
          Math.min(distance / (hasCompany ? spread : 1), Number.MAX_VALUE),
        );
        return { report: { spread }, scorer: { scores: lookUp({ values, scores: scaled }) } };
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
          scorer: {
            scores: lookUp(scoredWhere({ values, scores }, (score) => score > 0)),
            finding: { weight: () => 1, reason },
          },
        };
      },
    };
  };
}
