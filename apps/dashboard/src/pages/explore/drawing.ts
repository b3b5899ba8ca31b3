// Turns readings and layers into charts, one for each metric and unit.
import type { Label } from '#domain';
import { latestWins } from '#domain/light';
import type { ListedSeries } from '../../api/series.js';
import { type Line, type Span, nthColor } from '../../chart/marks.js';
import { type ChartSeries, lineOf } from '../../chart/use-chart.js';
import { formatTags } from '../../ui/format.js';
import type { Marks } from './use-analyses.js';

export interface Layered {
  series: ListedSeries;
  raw: ChartSeries;
  cleaned?: ChartSeries;
  labels: Label[];
  analyses: Marks[];
}

const FLAG_COLORS = new Map([
  ['rejected', 'red'],
  ['accepted', 'teal'],
  ['filled', 'indigo'],
  ['drift-corrected', 'grape'],
]);

function linesOf({ series, raw, cleaned, analyses }: Layered, index: number): Line[] {
  const color = nthColor(index);
  const name = formatTags(series.tags) || series.metric;
  const line = (of: ChartSeries, label: string) => ({ ...lineOf(of), label, color });
  return [
    ...(cleaned
      ? [{ ...line(raw, `${name}, raw`), color: 'gray' }, line(cleaned, `${name}, cleaned`)]
      : [line(raw, name)]),
    ...analyses.flatMap(({ lines }) => lines.map((one) => ({ color, ...one }))),
  ];
}

/** Labels come newest first. Those that overruled verdicts left never hide a user's. */
const inForce = (labels: Label[]) =>
  ['user', 'verdict'].flatMap((kind) =>
    latestWins(labels.filter(({ origin }) => origin === kind).reverse()),
  );

const spansOf = ({ raw, labels, analyses }: Layered): Span[] => [
  ...(raw.flags ?? []).flatMap(({ from, to, flags }) =>
    flags.map((flag) => {
      const color = FLAG_COLORS.get(flag);
      return { from, to, label: color ? flag : `flag ${flag}`, color: color ?? 'gray' };
    }),
  ),
  ...inForce(labels).map(({ from, to, label }) => ({
    from,
    to,
    label,
    color: label === 'normal' ? 'green' : 'orange',
  })),
  ...analyses.flatMap(({ spans }) => spans),
];

export function chartsOf(all: Layered[]) {
  const groups = new Map<string, Layered[]>();
  for (const one of all) {
    const { metric, unit } = one.series;
    const title = unit ? `${metric} (${unit})` : metric;
    groups.set(title, [...(groups.get(title) ?? []), one]);
  }
  return [...groups].map(([title, group]) => ({
    title,
    series: group.map(({ series }) => series),
    lines: group.flatMap(linesOf),
    // A label that covers several of them is shaded once.
    spans: [
      ...new Map(group.flatMap(spansOf).map((span) => [JSON.stringify(span), span])).values(),
    ],
    step: group.map(({ raw }) => raw.step).find((step) => step !== null),
    isEmpty: group.every(({ raw }) => raw.t.length === 0),
  }));
}
