// A real, empty store for a test.
import { onTestFinished } from 'vitest';
import {
  Batch,
  DEFAULT_SOURCE_TAGS,
  type Selection,
  type Tags,
  seriesKey,
  timeRange,
} from '#domain';
import { createDatabase } from './servers.js';
import { Database, LogWriter, SeriesRegistry, findSeries, readRanges } from '#storage';

export type Point = [metric: string, tags: Tags, t: number, v: number];

export async function openStore() {
  const database = await createDatabase();
  const db = await Database.open(database.url);
  onTestFinished(async () => {
    await db.close();
    await database.drop();
  });
  const registry = new SeriesRegistry(db, DEFAULT_SOURCE_TAGS);
  const writer = new LogWriter(db);

  async function place(points: Point[]) {
    const batch = new Batch();
    const indexes = new Map<string, number>();
    for (const [metric, tags, t, v] of points) {
      const series = seriesKey(metric, tags);
      if (!indexes.has(series.key)) indexes.set(series.key, batch.addSeries(series));
      batch.add(indexes.get(series.key)!, t, v);
    }
    return { batch, places: await registry.place(batch.series, true) };
  }

  async function read(selection: Selection = {}, range = {}, history = 0) {
    const ranges = (await findSeries(db, selection)).map((series) => ({
      series,
      ...timeRange(range),
      history,
    }));
    const points: [number, number][] = [];
    for await (const { readings } of readRanges(db, ranges))
      readings.t.forEach((t, i) => points.push([t, readings.v[i]]));
    return points;
  }

  return {
    db,
    url: database.url,
    registry,
    place,
    read,
    write: async (points: Point[]) => writer.write(await place(points)),
  };
}
