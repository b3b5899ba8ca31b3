import type uPlot from 'uplot';
import type { TimeRange } from '#domain/light';
import { grainOf } from '../ui/period.js';

const LEAST_PIXELS = 6;

/** Dragging across a plot picks a range. uPlot's own dragging knows the mouse, but not a finger. */
export function onDrag(
  plot: uPlot,
  pick: (range: TimeRange) => void,
  setDragging: (isDragging: boolean) => void,
): void {
  const { over } = plot;
  let start: number | undefined;
  const xOf = ({ clientX }: PointerEvent) =>
    Math.min(Math.max(clientX - over.getBoundingClientRect().left, 0), over.clientWidth);
  const shade = (a: number, b: number) =>
    plot.setSelect(
      { left: Math.min(a, b), width: Math.abs(a - b), top: 0, height: over.clientHeight },
      false,
    );
  const stop = () => {
    start = undefined;
    shade(0, 0);
    setDragging(false);
  };
  over.addEventListener('pointerdown', (event) => {
    if (event.button !== 0) return;
    start = xOf(event);
    over.setPointerCapture(event.pointerId);
    setDragging(true);
  });
  over.addEventListener('pointermove', (event) => {
    if (start !== undefined) shade(start, xOf(event));
  });
  over.addEventListener('pointercancel', stop);
  over.addEventListener('pointerup', () => {
    const { left, width } = plot.select;
    stop();
    if (width < LEAST_PIXELS) return;
    const [from, to] = [left, left + width].map((x) => plot.posToVal(x, 'x'));
    const { min = 0, max = 0 } = plot.scales.x;
    const grain = grainOf({ from: min, to: max });
    pick({ from: Math.floor(from / grain) * grain, to: Math.ceil(to / grain) * grain });
  });
}
