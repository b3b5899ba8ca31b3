// A PNG, as most mail programs show no SVG. Its scale goes in a caption, so it needs no font.
import { PNG } from 'pngjs';
import type { Readings, TimeRange } from '#domain';

export const CHART_WIDTH = 560;
export const CHART_HEIGHT = 140;
const MARGIN = 6;
const [PAPER, SHADE, INK] = [0xf8fafcff, 0xfde3dcff, 0x1c5d99ff];

export interface Chart extends TimeRange {
  png: Buffer;
  low: number;
  high: number;
}

/** The readings as a line, over a shaded episode. Undefined for fewer than two. */
export function drawChart({ t, v }: Readings, episode: TimeRange): Chart | undefined {
  if (t.length < 2) return undefined;
  const [from, to, low, high] = [t[0], t.at(-1)!, Math.min(...v), Math.max(...v)];
  const across = (share: number, size: number) =>
    Math.round(MARGIN + share * (size - 2 * MARGIN - 2));
  const xOf = (time: number) => across((time - from) / (to - from), CHART_WIDTH);
  // Halved, so that the widest range of doubles does not overflow.
  const yOf = (value: number) =>
    across(high > low ? (high / 2 - value / 2) / (high / 2 - low / 2) : 0.5, CHART_HEIGHT);

  const image = new PNG({ width: CHART_WIDTH, height: CHART_HEIGHT });
  function fill(left: number, top: number, right: number, bottom: number, colour: number): void {
    for (let y = top; y < bottom; y++)
      for (let x = Math.max(left, 0); x < Math.min(right, CHART_WIDTH); x++)
        image.data.writeUInt32BE(colour, 4 * (y * CHART_WIDTH + x));
  }
  fill(0, 0, CHART_WIDTH, CHART_HEIGHT, PAPER);
  fill(xOf(episode.from) - 1, 0, xOf(episode.to) + 3, CHART_HEIGHT, SHADE);
  for (let i = 1; i < t.length; i++) {
    const [x, y] = [xOf(t[i - 1]), yOf(v[i - 1])];
    const [dx, dy] = [xOf(t[i]) - x, yOf(v[i]) - y];
    const steps = Math.max(dx, Math.abs(dy), 1);
    for (let step = 0; step <= steps; step++) {
      const [left, top] = [
        x + Math.round((dx * step) / steps),
        y + Math.round((dy * step) / steps),
      ];
      fill(left, top, left + 2, top + 2, INK);
    }
  }
  return { png: PNG.sync.write(image, { filterType: 0 }), from, to, low, high };
}
