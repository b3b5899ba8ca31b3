import { formatTime, formatValue } from '../ui/format.js';
import { type Limit, type Line, type Span, colorOf, nearest } from './marks.js';

interface Props {
  lines: Line[];
  spans: Span[];
  limits: Limit[];
  zone: string;
  /** The time under the pointer. */
  at?: number;
  paint: (color: string) => string;
}

function readingOf({ t, v, min, max }: Line, at: number): string {
  const i = nearest(t, at);
  const band =
    min && max && min[i] < max[i] ? ` (${formatValue(min[i])} to ${formatValue(max[i])})` : '';
  return formatValue(v[i]) + band;
}

export function Legend({ lines, spans, limits, zone, at, paint }: Props) {
  const pointed =
    at === undefined ? [] : lines.filter(({ t, style }) => t.length > 0 && style !== 'dots');
  const times = pointed.map(({ t }) => t[nearest(t, at!)]);
  const entries = [
    ...lines.map((line, i) => ({
      label: line.label,
      color: colorOf(line, i),
      shape: line.style ?? 'line',
      value: pointed.includes(line) && readingOf(line, at!),
    })),
    ...limits.map(({ label }) => ({ label, color: 'red', shape: 'dashed', value: '' })),
    ...spans.map(({ label, color }) => ({ label, color, shape: 'span', value: '' })),
  ];
  // Marks that look and read alike share an entry.
  const distinct = new Map(
    entries
      .filter(({ label }) => label)
      .map((entry) => [`${entry.shape} ${entry.color} ${entry.label}`, entry]),
  );
  return (
    <figcaption className="chart-legend">
      {[...distinct].map(([key, { label, color, shape, value }]) => (
        <span key={key}>
          <i className={shape} style={{ color: paint(color) }} />
          <bdi>{label}</bdi> <b>{value}</b>
        </span>
      ))}
      <span className="chart-time">
        {times.length > 0 && formatTime(times[nearest(times, at!)], zone)} {zone}
      </span>
    </figcaption>
  );
}
