import uPlot from 'uplot';
import type { TimeRange } from '#domain/light';
import { formatValue } from '../ui/format.js';
import { bandOf } from './columns.js';
import { type Limit, type Line, type Span, colorOf } from './marks.js';
import { labelsOf, ticksOf } from './time-axis.js';

export interface Drawing {
  lines: Line[];
  spans: Span[];
  limits: Limit[];
  range: TimeRange;
  zone: string;
  font: string;
  /** A colour's name and opacity, as a canvas takes them. */
  paint: (color: string, opacity?: number) => string;
}

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 6 });
const tickOf = (v: number) =>
  Math.abs(v) >= 1e5 && Math.abs(v) < 1e15 ? compact.format(v) : formatValue(v);

/** The readings that no line reaches, which would otherwise not be drawn at all. */
function loners(plot: uPlot, series: number, isShown: boolean): number[] | null {
  if (isShown) return null;
  const own = Array.from(plot.data[series], (v, i) => ({ v, i })).filter(
    ({ v }) => v !== undefined,
  );
  const isAlone = (k: number) => (own[k - 1]?.v ?? own[k + 1]?.v ?? null) === null;
  return own.filter(({ v }, k) => v !== null && isAlone(k)).map(({ i }) => i);
}

function seriesOf(line: Line, color: string, paint: Drawing['paint']): uPlot.Series[] {
  const stroke = paint(color);
  const main: uPlot.Series =
    line.style === 'dots'
      ? {
          stroke,
          paths: () => null,
          points: { show: true, size: 9, width: 2, fill: paint(color, 0.2) },
        }
      : {
          stroke,
          width: 1.5,
          dash: line.style === 'dashed' ? [6, 4] : undefined,
          points: { size: 4, fill: stroke, space: 12, filter: loners },
        };
  // A band's edges are drawn too, as a spike in one bucket has no area to fill.
  const edge = { stroke: paint(color, line.style ? 0.25 : 0.6), width: 1, points: { show: false } };
  return [main, ...bandOf(line).map(() => ({ ...edge }))];
}

function drawSpans(plot: uPlot, { spans, range, paint }: Drawing): void {
  const { ctx, bbox } = plot;
  for (const { from, to, color } of spans) {
    if (to < range.from || from > range.to) continue;
    const left = plot.valToPos(Math.max(from, range.from), 'x', true);
    const width = plot.valToPos(Math.min(to, range.to), 'x', true) - left;
    const least = 3 * uPlot.pxRatio;
    ctx.fillStyle = paint(color, width < least ? 0.45 : 0.14);
    const extra = Math.max(least - width, 0);
    ctx.fillRect(left - extra / 2, bbox.top, width + extra, bbox.height);
  }
}

function drawLimits(plot: uPlot, { limits, paint }: Drawing): void {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.strokeStyle = paint('red', 0.8);
  ctx.lineWidth = uPlot.pxRatio;
  ctx.setLineDash([5 * uPlot.pxRatio, 4 * uPlot.pxRatio]);
  ctx.beginPath();
  for (const { v } of limits) {
    const y = plot.valToPos(v, 'y', true);
    ctx.moveTo(bbox.left, y);
    ctx.lineTo(bbox.left + bbox.width, y);
  }
  ctx.stroke();
  ctx.restore();
}

/** How a drawing looks. Its size and what the pointer does are the chart's business. */
export function plotOptions(drawing: Drawing) {
  const { lines, limits, range, zone, font, paint } = drawing;
  const series: uPlot.Series[] = [{}];
  const bands: uPlot.Band[] = [];
  lines.forEach((line, i) => {
    const color = colorOf(line, i);
    const count = series.push(...seriesOf(line, color, paint));
    if (bandOf(line).length > 0)
      bands.push({ series: [count - 2, count - 1], fill: paint(color, 0.16) });
  });
  const axis: uPlot.Axis = {
    font: `11px ${font}`,
    stroke: paint('gray'),
    grid: { stroke: paint('gray', 0.13), width: 1 },
    ticks: { show: false },
  };
  const levels = limits.map(({ v }) => v);
  return {
    ms: 1,
    legend: { show: false },
    padding: [8, 24, 0, 0],
    series,
    bands,
    scales: {
      x: { range: [range.from, range.to] },
      y: {
        range: (_, min: number | null, max: number | null) =>
          min === null || max === null
            ? [0, 1]
            : uPlot.rangeNum(Math.min(min, ...levels), Math.max(max, ...levels), 0.1, true),
      },
    },
    axes: [
      {
        ...axis,
        splits: (_plot, _axis, _from, _to, step) => ticksOf(range, step, zone),
        values: (_plot, ticks, _axis, _space, step) => labelsOf(ticks, step, zone),
        space: 80,
        size: 40,
        lineGap: 1.3,
      },
      { ...axis, values: (_, ticks) => ticks.map(tickOf), size: 58, space: 22 },
    ],
    hooks: {
      drawAxes: [(plot) => drawSpans(plot, drawing)],
      draw: [(plot) => drawLimits(plot, drawing)],
    },
  } satisfies Partial<uPlot.Options>;
}
