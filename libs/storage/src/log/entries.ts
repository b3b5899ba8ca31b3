// A log entry holds what one commit wrote to one partition.
import type { Batch } from '#domain';
import { decodeColumn, encodeColumn } from '../codec/column.js';
import { decodeSeriesIds, encodeSeriesIds } from '../codec/series-ids.js';
import { type Grouped, Grouper } from './grouping.js';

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
    starts: encodeColumn(starts, true),
    times: encodeColumn(t, true),
    vals: encodeColumn(v, true),
  };
}

export function decodeEntry({ count, series_ids, starts, times, vals }: EntryData): Grouped {
  const ids = decodeSeriesIds(series_ids);
  return {
    ids,
    starts: decodeColumn(starts, ids.length + 1),
    t: decodeColumn(times, count),
    v: decodeColumn(vals, count),
  };
}

/** One entry for each partition that the batches touch, in partition order. Later batches win over earlier ones. */
export function toEntries(batches: PlacedBatch[]): NewEntry[] {
  const groupers = Array.from({ length: PARTITIONS }, () => new Grouper());
  const slots = batches.map(({ batch, places }) => {
    const counts = new Int32Array(places.length);
    for (let i = 0; i < batch.length; i++) counts[batch.index[i]]++;
    return places.map((place, s) =>
      place && counts[s] > 0 ? groupers[place.partition].reserve(place.id, counts[s]) : -1,
    );
  });
  for (const grouper of groupers) grouper.layOut();
  batches.forEach(({ batch: { index, t, v, length }, places }, b) => {
    const slotOf = slots[b];
    for (let i = 0; i < length; i++) {
      const place = places[index[i]];
      if (place) groupers[place.partition].put(slotOf[index[i]], t[i], v[i]);
    }
  });
  return groupers.flatMap((grouper, partition) => {
    const grouped = grouper.finish();
    return grouped.ids.length > 0 ? [encodeEntry(partition, grouped)] : [];
  });
}
