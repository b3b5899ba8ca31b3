// What a fetched block gives a scan: its readings, or summaries that each lie within one bucket.
import {
  NO_READINGS,
  type Readings,
  type Summaries,
  Summarizer,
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
/** The readings of an outline's bucket wait here, never across a pause. */
const cut = { t: new Float64Array(BLOCK_READINGS), v: new Float64Array(BLOCK_READINGS) };
/** A small query would spend longer on finding room than on decoding. */
const spareRooms: Summaries[] = [];

/** The outline in the grid's buckets. Those of its own that the grid cuts through are decoded. */
function refine(outline: Summaries, grain: number, block: BlockData, into: Summarizer): Summaries {
  const stored = openBlock(block);
  const { t, count } = outline;
  let added = 0;
  for (let i = 0, position = 0, end = -Infinity; i < t.length; position += count[i++] | 0) {
    if (t[i] >= end) end = bucketStart(into.grid, t[i]) + into.grid.step;
    if (t[i] + grain <= end) continue;
    const readings = count[i] | 0;
    stored.t.read(position, position + readings, cut.t, 0);
    stored.v.read(position, position + readings, cut.v, 0);
    into.addSummaries(outline, added, i);
    into.addReadings(cut, readings);
    added = i + 1;
  }
  into.addSummaries(outline, added);
  return into.finish();
}

/** Decodes one scan's blocks. With a grid, what it gives holds only until the next call. */
export class BlockDecoder {
  private room: Summaries | undefined;
  private summarizer: Summarizer | undefined;

  constructor(private readonly grid?: SummaryGrid) {}

  decode(block: PagedBlock): Contents {
    const { grid } = this;
    if (!grid) return { readings: decodeBlock(block as BlockData) };
    const room = (this.room ??= spareRooms.pop() ?? newRoom());
    const { count, grain, outline, times, vals } = block;
    const data = times && vals && { count, times, vals };
    if (data && !outline) return { readings: decodeBlockInto(data, { t: room.t, v: room.sum }) };
    let summaries = outline
      ? decodeOutline(outline, room, grid.extremes)
      : makeSummaries((name) => Float64Array.of(block[name === 't' ? 'first' : name]));
    if (data)
      summaries = refine(summaries, grain!, data, (this.summarizer ??= new Summarizer(grid)));
    return { readings: NO_READINGS, summaries };
  }

  /** Leaves its room to another scan. */
  end(): void {
    if (this.room) spareRooms.push(this.room);
  }
}
