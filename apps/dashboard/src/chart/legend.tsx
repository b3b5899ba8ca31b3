import { type Limit, type Line, type Span, colorOf } from './marks.js';

interface Props {
  lines: Line[];
  spans: Span[];
  limits: Limit[];
  zone: string;
  paint: (color: string) => string;
}

export function Legend({ lines, spans, limits, zone, paint }: Props) {
  const entries = [
    ...lines.map((line, i) => ({
      label: line.label,
      color: colorOf(line, i),
      shape: line.style ?? 'line',
    })),
    ...limits.map(({ label }) => ({ label, color: 'red', shape: 'dashed' })),
    ...spans.map(({ label, color }) => ({ label, color, shape: 'span' })),
  ];
  // Marks that look and read alike share an entry.
  const distinct = new Map(
    entries.filter(({ label }) => label).map((entry) => [JSON.stringify(entry), entry]),
  );
  return (
    <figcaption className="chart-legend">
      {[...distinct].map(([key, { label, color, shape }]) => (
        <span key={key}>
          <i className={shape} style={{ color: paint(color) }} />
          <bdi>{label}</bdi>
        </span>
      ))}
      <span className="chart-zone">{zone}</span>
    </figcaption>
  );
}
