import type { TimeRange } from '#domain/light';
import { formatTime, formatValue } from '../ui/format.js';
import { type Line, colorOf, nearest } from './marks.js';

/** The share of a chart's width within which a reading counts as being under the pointer. */
const REACH = 0.05;

interface Props {
  lines: Line[];
  range: TimeRange;
  zone: string;
  /** The time under the pointer. */
  at: number;
  paint: (color: string) => string;
}

const bandAt = ({ min, max }: Line, i: number) =>
  min && max && min[i] < max[i] ? ` (${formatValue(min[i])} to ${formatValue(max[i])})` : '';

/** The values under the pointer. It floats, so that pointing never moves the chart. */
export function Readout({ lines, range: { from, to }, zone, at, paint }: Props) {
  const pointed = lines
    .map((line, n) => ({ line, color: colorOf(line, n), i: nearest(line.t, at) }))
    .filter(
      ({ line, i }) => line.style !== 'dots' && Math.abs(line.t[i] - at) <= REACH * (to - from),
    );
  if (pointed.length === 0) return null;
  const times = pointed.map(({ line, i }) => line.t[i]);
  const time = times[nearest(times, at)];
  return (
    <div className="chart-readout" style={at > (from + to) / 2 ? { left: 66 } : { right: 24 }}>
      {formatTime(time, zone)}
      {pointed.map(({ line, color, i }, n) => (
        <div key={n}>
          <i className={line.style} style={{ color: paint(color) }} />
          <b>{formatValue(line.v[i])}</b>
          {bandAt(line, i)} <bdi>{line.label}</bdi>
          {line.t[i] !== time && ` at ${formatTime(line.t[i], zone)}`}
        </div>
      ))}
    </div>
  );
}
