// A block's outline sums it up by hours, or by another grain, for a tenth of its size or so.
// Downsampling to a multiple of the grain then needs none of its readings.
import {
  GRAINS,
  type Readings,
  SUMMARY_COLUMNS,
  type Summaries,
  Summarizer,
  makeSummaries,
} from '#domain';
import { decodeColumn, encodeColumn } from '../codec/column.js';

const LEAST_READINGS = 1024;
const READINGS_PER_BUCKET = 48;
const NO_OUTLINE = { grain: null, outline: Buffer.alloc(0) };

/** A sum of decimals is a decimal but for rounding errors, and encodes far smaller without them. */
function withoutNoise(sum: number, noise: number): number {
  for (let scale = 1; scale <= 1e6; scale *= 10) {
    const rounded = Math.round(sum * scale) / scale + 0;
    if (Math.abs(rounded - sum) <= noise) return rounded;
  }
  return sum;
}

/** The count of buckets, the length of each column, and then the columns. */
export function encodeOutline(readings: Readings): { grain: number | null; outline: Buffer } {
  const { t } = readings;
  if (t.length < LEAST_READINGS) return NO_OUTLINE;
  const spacing = (t[t.length - 1] - t[0]) / t.length;
  const grain = GRAINS.find((size) => size >= READINGS_PER_BUCKET * spacing);
  // Readings that need the coarsest grain are so few that years of them decode in a millisecond.
  if (!grain || grain === GRAINS.at(-1)) return NO_OUTLINE;

  const summarizer = new Summarizer({ step: grain, origin: 0, extremes: true });
  summarizer.addReadings(readings);
  const all = summarizer.finish();
  all.sum = all.sum.map((sum, i) =>
    withoutNoise(sum, 4 * Number.EPSILON * all.count[i] * Math.max(-all.min[i], all.max[i])),
  );
  const columns = SUMMARY_COLUMNS.map((name) => encodeColumn(all[name]));
  const head = Buffer.alloc(2 + 2 * columns.length);
  [all.t, ...columns].forEach(({ length }, i) => head.writeUInt16BE(length, 2 * i));
  return { grain, outline: Buffer.concat([head, ...columns]) };
}

/** Decodes into `room`. Without `extremes`, the minima and maxima are left as they were there. */
export function decodeOutline(outline: Buffer, room: Summaries, extremes: boolean): Summaries {
  const buckets = outline.readUInt16BE(0);
  let at = 2 + 2 * SUMMARY_COLUMNS.length;
  return makeSummaries((name) => {
    if (!extremes && (name === 'min' || name === 'max')) return room[name];
    const data = outline.subarray(
      at,
      (at += outline.readUInt16BE(2 + 2 * SUMMARY_COLUMNS.indexOf(name))),
    );
    return decodeColumn(data, buckets, room[name]);
  });
}
