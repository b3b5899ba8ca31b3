import type { Line } from './marks.js';

/** A pause this many times as long as the usual step is missing data. */
const GAP_STEPS = 4;

type Table = [t: number[], ...values: (number | null)[][]];

export const bandOf = ({ min, max }: Line) => (min && max ? [max, min] : []);

/** A line as uPlot takes it: times, values, then any band, with a null in each gap. */
export function columnsOf(line: Line): Table {
  const { t } = line;
  const sources = [line.v, ...bandOf(line)];
  const steps = t.slice(1).map((time, i) => time - t[i]);
  const usual = steps.toSorted((a, b) => a - b)[steps.length >> 1];
  const lesser = (a: number, b: number) => Math.min(steps[a] ?? 0, steps[b] ?? 0);
  const [times, ...columns]: Table = [[], ...sources.map(() => [])];
  t.forEach((time, i) => {
    times.push(time);
    columns.forEach((column, c) => column.push(sources[c][i]));
    // Three long steps in a row are no gaps, but a logger that was slowed down.
    const around = Math.max(
      usual,
      lesser(i - 2, i - 1),
      lesser(i - 1, i + 1),
      lesser(i + 1, i + 2),
    );
    if (steps[i] > GAP_STEPS * around) {
      times.push(time + 1);
      for (const column of columns) column.push(null);
    }
  });
  return [times, ...columns];
}
