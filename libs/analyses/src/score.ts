// The anomaly score of every reading, from the detector that anomaly rules use.
import { ANOMALY_THRESHOLD, createDetector, scoreNext } from '#algorithms';
import { WARM_UP_READINGS } from '#alerting';
import { type ScoreRequest, type SeriesRange, scoreRowSchema } from '#domain';
import { type Analysis, type Stage, evenSpans, total } from './analysis.js';
import { checkRowCount } from './limits.js';
import { type SeriesColumns, pagesOfColumns } from './rows.js';
import { scanTogether } from './scan.js';
import { indexSeries } from './series-index.js';

const DEFAULT_SHARDS = 8;

/** Counting comes first, so that a run that is too large is refused before any scoring. */
const count: Stage<ScoreRequest, SeriesRange[], { ranges: SeriesRange[]; readings: number }> = {
  async map(_, ranges, context) {
    return {
      output: {
        ranges,
        readings: total(await indexSeries(context, ranges), (index) => index.count),
      },
    };
  },
  async reduce(_, outputs) {
    checkRowCount(total(outputs, (output) => output.readings));
    return outputs.map(({ ranges }) => ranges);
  },
};

const detect: Stage<
  ScoreRequest,
  SeriesRange[],
  { series: number; rows: number; anomalies: number }
> = {
  async map(_, ranges, context) {
    const indexes = await indexSeries(
      context,
      ranges.map((range) => ({ ...range, history: WARM_UP_READINGS })),
    );
    const scored: SeriesColumns[] = [];
    let anomalies = 0;
    for (const [i, { series, from }] of ranges.entries()) {
      const detector = createDetector();
      const [times, scores] = [
        new Float64Array(indexes[i].count),
        new Float64Array(indexes[i].count),
      ];
      let rows = 0;
      for await (const [{ t, v }] of scanTogether(context, [indexes[i]])) {
        for (let at = 0; at < t.length; at++) {
          const value = scoreNext(detector, t[at], v[at]);
          if (t[at] < from) continue;
          if (value >= ANOMALY_THRESHOLD) anomalies++;
          times[rows] = t[at];
          scores[rows++] = value;
        }
      }
      if (rows > 0)
        scored.push({
          metric: series.metric,
          tags: series.tags,
          columns: { t: times.subarray(0, rows), score: scores.subarray(0, rows) },
        });
    }
    return {
      output: {
        series: scored.length,
        rows: total(scored, ({ columns }) => columns.t.length),
        anomalies,
      },
      detail: scored,
    };
  },
  async reduce(_, outputs, context) {
    const sum = (key: keyof (typeof outputs)[number]) => total(outputs, (output) => output[key]);
    return {
      summary: { series: sum('series'), rows: sum('rows'), anomalies: sum('anomalies') },
      pages: pagesOfColumns(context, 1, outputs.length),
    };
  },
};

export const score: Analysis<ScoreRequest> = {
  columns: Object.keys(scoreRowSchema.shape),
  async plan(request, catalog) {
    const ranges = await catalog.select(request.select, request);
    return evenSpans(ranges.length, request.shards ?? DEFAULT_SHARDS).map(({ start, end }) =>
      ranges.slice(start, end),
    );
  },
  stages: [count, detect],
};
