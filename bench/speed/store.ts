// Fills a store for the benchmarks that only read. As text, their readings would take minutes to send.
import { Batch, DEFAULT_SOURCE_TAGS, type Readings, type SeriesName, seriesKey } from '#domain';
import { Database, LogWriter, SeriesRegistry, packAll } from '#storage';
import type { Api } from '../api.js';

export type Part = SeriesName & Readings;

/** Appends each part to the write log, as a request would, and packs it. */
export async function store(api: Api, parts: Iterable<Part> | AsyncIterable<Part>): Promise<void> {
  const db = await Database.open(api.server.databaseUrl);
  const registry = new SeriesRegistry(db, DEFAULT_SOURCE_TAGS);
  const writer = new LogWriter(db);
  const partitions = new Set<number>();
  try {
    for await (const { metric, tags, t, v } of parts) {
      const batch = new Batch(t.length);
      const index = batch.addSeries(seriesKey(metric, tags));
      for (let i = 0; i < t.length; i++) batch.add(index, t[i], v[i]);
      const places = await registry.place(batch.series, true);
      partitions.add(places[0]!.partition);
      await writer.write({ batch, places });
    }
    await packAll(db, [...partitions]);
  } finally {
    await db.close();
  }
}
