// A write mostly reaches every partition, and a query for each would cost more than judging it.
import { type PartitionRange, type Sql, type StoredEntry, fetchLogs } from '#storage';

const gathering = new WeakMap<
  Sql,
  { ranges: PartitionRange[]; answer: Promise<StoredEntry[][]> }
>();

/** Calls that are made together, with nothing awaited in between, share one query. */
export async function fetchShared(db: Sql, range: PartitionRange): Promise<StoredEntry[]> {
  if (!gathering.has(db)) {
    const ranges: PartitionRange[] = [];
    const answer = Promise.resolve().then(() => {
      gathering.delete(db);
      return fetchLogs(db, ranges);
    });
    gathering.set(db, { ranges, answer });
  }
  const { ranges, answer } = gathering.get(db)!;
  const nth = ranges.push(range) - 1;
  return (await answer)[nth];
}
