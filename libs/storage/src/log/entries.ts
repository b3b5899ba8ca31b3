// A log entry holds what one commit wrote to one partition.
import type { Batch, Readings } from '#domain';
import { decodeSeriesIds, encodeSeriesIds } from '../codec/series-ids.js';
import { decodeCells, encodeCells } from './cells.js';
import { type Grouped, Grouper } from './grouping.js';
import { ReadingsRoom, Room } from './room.js';

/** Fixed by the first migration: a series never changes partition. */
export const PARTITIONS = 8;

export interface Placement {
  id: number;
  partition: number;
}

/** A batch with each series' place in the store. Readings of a series with none are dropped. */
export interface PlacedBatch {
  batch: Batch;
  places: (Placement | undefined)[];
}

export interface EntryData {
  count: number;
  series_ids: Buffer;
  starts: Buffer;
  times: Buffer;
  vals: Buffer;
}

export interface NewEntry extends EntryData {
  partition: number;
  first_t: number;
  last_t: number;
}

/** The columns of `write_log` that a `NewEntry` fills, with their SQL types. */
export const ENTRY_COLUMNS = {
  partition: 'int2',
  count: 'int4',
  first_t: 'int8',
  last_t: 'int8',
  series_ids: 'bytea',
  starts: 'bytea',
  times: 'bytea',
  vals: 'bytea',
} satisfies Record<keyof NewEntry, string>;

function encodeEntry(partition: number, { ids, starts, t, v }: Grouped): NewEntry {
  let first = Infinity;
  let last = -Infinity;
  for (let i = 0; i < ids.length; i++) {
    first = Math.min(first, t[starts[i]]);
    last = Math.max(last, t[starts[i + 1] - 1]);
  }
  return {
    partition,
    count: t.length,
    first_t: first,
    last_t: last,
    series_ids: encodeSeriesIds(ids),
    starts: encodeCells(starts),
    times: encodeCells(t),
    vals: encodeCells(v),
  };
}

/** Decodes entry after entry into the same room, so each result holds only until the next call. */
export class EntryDecoder {
  private readonly starts = new Room();
  private readonly readings = new ReadingsRoom();

  series({ series_ids, starts }: EntryData): Pick<Grouped, 'ids' | 'starts'> {
    const ids = decodeSeriesIds(series_ids);
    return { ids, starts: decodeCells(starts, this.starts.take(ids.length + 1)) };
  }

  decode(entry: EntryData): Grouped {
    const { ids, starts } = this.series(entry);
    const { t, v } = this.readings.take(entry.count);
    return { ids, starts, t: decodeCells(entry.times, t), v: decodeCells(entry.vals, v) };
  }
}

export const decodeEntry = (entry: EntryData) => new EntryDecoder().decode(entry);

/** Combines entries given oldest first, keeping the series that are `wanted`. */
export function regroupEntries(
  entries: EntryData[],
  { wanted, room = new ReadingsRoom() }: { wanted?: ReadonlySet<number>; room?: ReadingsRoom },
): Grouped {
  const decoder = new EntryDecoder();
  const grouper = new Grouper();
  for (const entry of entries) {
    const { ids, starts } = decoder.series(entry);
    for (let i = 0; i < ids.length; i++)
      if (!wanted || wanted.has(ids[i])) grouper.reserve(ids[i], (starts[i + 1] - starts[i]) | 0);
  }
  const all = room.take(grouper.layOut(0));
  for (const entry of entries) copyEntry(decoder.decode(entry), grouper, all, wanted);
  return grouper.finish(all);
}

function copyEntry(
  from: Grouped,
  grouper: Grouper,
  { t, v }: Readings,
  wanted?: ReadonlySet<number>,
) {
  const { ids, starts, t: times, v: values } = from;
  for (let i = 0; i < ids.length; i++) {
    if (wanted && !wanted.has(ids[i])) continue;
    const end = starts[i + 1] | 0;
    let at = starts[i] | 0;
    for (let to = grouper.claim(ids[i], end - at); at < end; at++, to++) {
      t[to] = times[at];
      v[to] = values[at];
    }
  }
}

/** How many readings each of the batch's series has. */
function countsOf({ series, index, length }: Batch): number[] {
  const counts = series.map(() => 0);
  for (let i = 0; i < length; i++) counts[index[i]]++;
  return counts;
}

/** `next` says where each series' readings go, or is negative to drop them. */
function scatter({ index, t, v, length }: Batch, next: number[], room: Readings): void {
  const { t: times, v: values } = room;
  for (let i = 0; i < length; i++) {
    const to = next[index[i]];
    if (to < 0) continue;
    next[index[i]] = to + 1;
    times[to] = t[i];
    values[to] = v[i];
  }
}

/** As `scatter`, but slower. Readings of a series that is listed twice stay in the order written. */
function scatterInTurn({ batch, places }: PlacedBatch, groupers: Grouper[], room: Readings): void {
  for (let i = 0; i < batch.length; i++) {
    const place = places[batch.index[i]];
    if (!place) continue;
    const to = groupers[place.partition].claim(place.id, 1);
    room.t[to] = batch.t[i];
    room.v[to] = batch.v[i];
  }
}

const commitRoom = new ReadingsRoom();

/** One entry for each partition that the batches touch, in partition order. Later batches win over earlier ones. */
export function toEntries(batches: PlacedBatch[]): NewEntry[] {
  const groupers = Array.from({ length: PARTITIONS }, () => new Grouper());
  // A parser lists a series once for each way that the request spells it.
  const respelled = new Set<number>();
  const allCounts = batches.map(({ batch, places }, b) => {
    const counts = countsOf(batch);
    for (let s = 0; s < counts.length; s++) {
      const place = places[s];
      if (place && counts[s] > 0 && groupers[place.partition].reserve(place.id, counts[s], b))
        respelled.add(b);
    }
    return counts;
  });
  const room = commitRoom.take(groupers.reduce((start, grouper) => grouper.layOut(start), 0));
  batches.forEach(({ batch, places }, b) => {
    if (respelled.has(b)) return scatterInTurn({ batch, places }, groupers, room);
    const next = allCounts[b];
    for (let s = 0; s < next.length; s++) {
      const place = places[s];
      next[s] = place && next[s] > 0 ? groupers[place.partition].claim(place.id, next[s]) : -1;
    }
    scatter(batch, next, room);
  });
  return groupers.flatMap((grouper, partition) => {
    const grouped = grouper.finish(room);
    return grouped.ids.length > 0 ? [encodeEntry(partition, grouped)] : [];
  });
}
