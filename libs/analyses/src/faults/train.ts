// Training on the labelled ranges of stored series.
import { NORMAL } from '#algorithms';
import {
  FAULT_LIMITS,
  InputError,
  type TrainRequest,
  inputsOf,
  seriesFor,
  trainRowSchema,
} from '#domain';
import type { Analysis } from '../analysis.js';
import { checkReadings } from '../limits.js';
import { finish } from './finish.js';
import { assemble, gather } from './gather.js';
import { bySource, shared } from './pieces.js';
import { type LabelledSource, survey } from './survey.js';
import { checkInputs } from './tables.js';

const SURVEY_SHARDS = 4;

export const train: Analysis<TrainRequest> = {
  columns: Object.keys(trainRowSchema.shape),
  async plan(request, catalog) {
    const ranges = await catalog.select(request.select, request);
    const all = bySource(ranges).map((siblings) => siblings.map(({ series }) => series));
    const labels = await catalog.labelsOf(all, request, request.origins);
    const labelled = [...all.keys()].filter((i) => labels[i].length > 0);
    if (labelled.length === 0) {
      throw new InputError(
        `No label covers the selected series and times. Label some ranges "${NORMAL}", and others with the names of their faults.`,
      );
    }
    const metrics = checkInputs(inputsOf(labelled.map((i) => all[i])), FAULT_LIMITS.metrics);
    const sources = labelled.map((i): LabelledSource => ({
      source: all[i][0].source,
      series: seriesFor(metrics, all[i]),
      from: labels[i][0].from,
      to: labels[i].at(-1)!.to,
      spans: labels[i],
    }));
    const from = sources.reduce((least, source) => Math.min(least, source.from), Infinity);
    const to = sources.reduce((most, source) => Math.max(most, source.to), -Infinity);
    checkReadings(
      'train',
      await catalog.readingsIn(
        labelled.flatMap((i) => all[i]),
        { from, to },
      ),
    );
    return shared(sources, request.shards ?? SURVEY_SHARDS).map((some) => ({
      metrics,
      sources: some,
    }));
  },
  stages: [survey, gather, assemble, finish],
};
