import 'uplot/dist/uPlot.min.css';
import './chart.css';
import { alpha, useComputedColorScheme, useMantineTheme } from '@mantine/core';
import { useElementSize } from '@mantine/hooks';
import { useEffect, useEffectEvent, useMemo, useState } from 'react';
import uPlot from 'uplot';
import type { TimeRange } from '#domain/light';
import { formatTime } from '../ui/format.js';
import { useZone } from '../ui/time.js';
import { columnsOf } from './columns.js';
import { onDrag } from './drag.js';
import { Legend } from './legend.js';
import type { Limit, Line, Span } from './marks.js';
import { plotOptions } from './plot-options.js';
import { Readout } from './readout.js';

export interface ChartProps {
  /** What it shows, for someone who cannot see it. */
  label: string;
  lines: Line[];
  range: TimeRange;
  spans?: Span[];
  limits?: Limit[];
  height?: number;
  /** Hears of a drag across the chart. The caller zooms, or does something else with it. */
  onPick?: (range: TimeRange) => void;
}

const NONE: never[] = [];

/** Charts on one page share the pointer's position. */
const CURSOR: uPlot.Cursor = {
  y: false,
  points: { show: false },
  drag: { x: false, y: false, setScale: false },
  // Its own idea of a drag would wipe ours at each move of the mouse.
  bind: { mousedown: () => null, dblclick: () => null },
  sync: { key: 'page' },
};

export function Chart({
  label,
  lines,
  range,
  spans = NONE,
  limits = NONE,
  height = 260,
  onPick,
}: ChartProps) {
  const { ref, width } = useElementSize<HTMLDivElement>();
  const [box, setBox] = useState<HTMLDivElement | null>(null);
  const [at, setAt] = useState<number>();
  const zone = useZone();
  const { colors, fontFamily: font } = useMantineTheme();
  const shade = useComputedColorScheme() === 'dark' ? 4 : 7;
  const paint = (color: string, opacity = 1) => alpha(colors[color][shade], opacity);

  // By content, so that callers can build their marks afresh on each render.
  const content = useMemo(
    () => JSON.stringify([lines, spans, limits, range]),
    [lines, spans, limits, range],
  );
  // Drawing anew would end a drag, so live readings wait for it.
  const [dragged, setDragged] = useState<string>();
  const drawn = dragged ?? content;

  const pick = useEffectEvent((picked: TimeRange) => onPick?.(picked));
  const hold = useEffectEvent((isDragging: boolean) => setDragged(isDragging ? drawn : undefined));
  const draw = useEffectEvent((target: HTMLElement) => {
    const look = plotOptions({ lines, spans, limits, range, zone, font, paint });
    const follow = (plot: uPlot) => {
      const { left = -1 } = plot.cursor;
      setAt(left < 0 ? undefined : plot.posToVal(left, 'x'));
    };
    const plot = new uPlot(
      { ...look, width, height, cursor: CURSOR, hooks: { ...look.hooks, setCursor: [follow] } },
      lines.length > 0 ? uPlot.join(lines.map(columnsOf)) : [[]],
      target,
    );
    if (onPick) onDrag(plot, pick, hold);
    return () => {
      plot.destroy();
      hold(false);
    };
  });
  useEffect(() => {
    if (box && width > 0) return draw(box);
  }, [box, drawn, width, height, zone, shade]);

  return (
    <figure className="chart" ref={ref}>
      <Legend {...{ lines, spans, limits, zone, paint }} />
      <div
        ref={setBox}
        role="img"
        aria-label={`${label}, from ${formatTime(range.from, zone)} to ${formatTime(range.to, zone)}`}
        style={{ height, position: 'relative' }}
      />
      {at !== undefined && <Readout {...{ lines, zone, at, range, paint }} />}
    </figure>
  );
}
