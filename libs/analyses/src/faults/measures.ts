import { NORMAL } from '#algorithms';
import type { Validation } from '#domain';
import { total } from '../analysis.js';

const share = (part: number, whole: number) => (whole > 0 ? part / whole : null);

function measuresOf(hits: number, predicted: number, actual: number) {
  return {
    precision: share(hits, predicted),
    recall: share(hits, actual),
    f1: share(2 * hits, predicted + actual),
    falseAlarmShare: share(predicted - hits, predicted),
  };
}

/** `counts` has a row for each true label and a column for each predicted one. */
export function validationOf(labels: string[], counts: number[][], folds: number): Validation {
  const all = [...labels.keys()];
  const within = (actual: number[], predicted: number[]) =>
    total(actual, (a) => total(predicted, (p) => counts[a][p]));
  const against = (some: number[]) =>
    measuresOf(within(some, some), within(all, some), within(some, all));

  const classes = labels.map((label, c) => ({ label, rows: within([c], all), ...against([c]) }));
  const mean = (key: keyof ReturnType<typeof measuresOf>) => {
    const known = classes.map((one) => one[key]).filter((value) => value !== null);
    return share(
      total(known, (value) => value),
      known.length,
    );
  };
  const faults = all.filter((c) => labels[c].toLowerCase() !== NORMAL);
  const overall =
    faults.length < labels.length
      ? against(faults)
      : {
          precision: mean('precision'),
          recall: mean('recall'),
          f1: mean('f1'),
          falseAlarmShare: mean('falseAlarmShare'),
        };
  const right = total(all, (c) => counts[c][c]);
  return {
    folds,
    accuracy: share(right, within(all, all)),
    macroF1: mean('f1'),
    ...overall,
    classes,
    confusion: { labels, counts },
  };
}
