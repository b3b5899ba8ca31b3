// What a fetched block gives a scan: its readings, or summaries that each lie within one bucket.
import {
  NO_READINGS,
  type Readings,
  type Summaries,
  type SummaryGrid,
  bucketStart,
  makeSummaries,
} from '#domain';
import {
  BLOCK_READINGS,
  type BlockData,
  decodeBlock,
  decodeBlockInto,
  openBlock,
} from '../blocks/blocks.js';
import { decodeOutline } from '../blocks/outline.js';
import type { PagedBlock } from './pages.js';

export interface Contents {
  readings: Readings;
  /** They follow the readings. */
  summaries?: Summaries;
}

const newRoom = () => makeSummaries(() => new Float64Array(BLOCK_READINGS));
/** An outline that is to be refined waits here, never across a pause. */
const coarse = newRoom();
/** A small query would spend longer on finding room than on decoding. */
const spareRooms: Summaries[] = [];

/** The outline, with readings in place of those of its buckets that the grid cuts through. */
function refine(
  outline: Summaries,
  grain: number,
  block: BlockData,
  grid: SummaryGrid,
  room: Summaries,
): Summaries {
  const stored = openBlock(block);
  const { t, count, sum, min, max } = room;
  let length = 0;
  for (
    let i = 0, position = 0, end = -Infinity;
    i < outline.t.length;
    position += outline.count[i++] | 0
  ) {
    if (outline.t[i] >= end) end = bucketStart(grid, outline.t[i]) + grid.step;
    if (outline.t[i] + grain <= end) {
      t[length] = outline.t[i];
      count[length] = outline.count[i];
      sum[length] = outline.sum[i];
      min[length] = outline.min[i];
      max[length++] = outline.max[i];
      continue;
    }
    const readings = outline.count[i] | 0;
    stored.t.read(position, position + readings, t, length);
    stored.v.read(position, position + readings, sum, length);
    for (const stop = length + readings; length < stop; length++) {
      count[length] = 1;
      min[length] = max[length] = sum[length];
    }
  }
  return makeSummaries((name) => room[name].subarray(0, length));
}

function summarized(block: PagedBlock, grid: SummaryGrid, room: Summaries): Contents {
  const { count, grain, outline, times, vals } = block;
  const data = times && vals && { count, times, vals };
  if (data && !outline) return { readings: decodeBlockInto(data, { t: room.t, v: room.sum }) };
  const summaries = !outline
    ? makeSummaries((name) => Float64Array.of(block[name === 't' ? 'first' : name]))
    : data
      ? refine(decodeOutline(outline, coarse, grid.extremes), grain!, data, grid, room)
      : decodeOutline(outline, room, grid.extremes);
  return { readings: NO_READINGS, summaries };
}

/** Decodes one scan's blocks. With a grid, what it gives holds only until the next call. */
export class BlockDecoder {
  private room: Summaries | undefined;

  constructor(private readonly grid?: SummaryGrid) {}

  decode(block: PagedBlock): Contents {
    if (!this.grid) return { readings: decodeBlock(block as BlockData) };
    return summarized(block, this.grid, (this.room ??= spareRooms.pop() ?? newRoom()));
  }

  /** Leaves its room to another scan. */
  end(): void {
    if (this.room) spareRooms.push(this.room);
  }
}
