// What a chart can show. Colours are Mantine's names, such as `red`.

export interface Line {
  label: string;
  /** Rising, with no time repeated. */
  t: number[];
  v: number[];
  /** A band around the line: a bucket's extremes, or a forecast's interval. */
  min?: number[];
  max?: number[];
  color?: string;
  /** `dots` marks single readings, such as outliers, and joins none. */
  style?: 'dashed' | 'dots';
}

/** A shaded stretch of time. Those with one label share an entry in the legend. */
export interface Span {
  from: number;
  to: number;
  color: string;
  label?: string;
}

/** A level, such as a rule's threshold. It is always in view. */
export interface Limit {
  v: number;
  label: string;
}

// No red, which is kept for trouble.
const COLORS = [
  'cyan',
  'violet',
  'orange',
  'green',
  'pink',
  'indigo',
  'lime',
  'grape',
  'teal',
  'yellow',
];

export const nthColor = (index: number) => COLORS[index % COLORS.length];

export const colorOf = (line: Line, index: number) => line.color ?? nthColor(index);

/** The index of the time nearest to `at`, in a list that is not empty. */
export function nearest(t: number[], at: number): number {
  return t.reduce((best, time, i) => (Math.abs(time - at) < Math.abs(t[best] - at) ? i : best), 0);
}
