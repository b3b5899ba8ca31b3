// What an evaluator reads and saves, apart from the log and the alerts themselves.
import { deserialize, serialize } from 'node:v8';
import { type Series, type Tagged, type TimeRange, coveringEach } from '#domain';
import { IS_BROKER_AWAY } from '../connectors/running.js';
import { SERIES_COLUMNS } from '../series.js';
import { type Sql, chunks, rowSet } from '../sql.js';
import { PRESUMED_DEAD_MS } from '../status.js';
import { readOutages } from '../uptimes.js';

export interface Head {
  /** For each partition, its latest entry. */
  lastSeqs: number[];
  rulesVersion: number;
  nowMs: number;
  /** Since when writes have been taken without a break. Null when no process is taking them. */
  upSinceMs: number | null;
  /** The breaks before that, oldest first. */
  outages: TimeRange[];
  isBrokerAway: boolean;
}

/** One snapshot: a rule that was answered before any of these entries was written is in the version. */
export async function readHead(db: Sql, last?: Head): Promise<Head> {
  const [head] = await db.query<Omit<Head, 'outages'>>(
    `SELECT (SELECT json_agg(last_seq ORDER BY partition) FROM log_partitions) AS "lastSeqs",
       (SELECT version FROM rules_version) AS "rulesVersion", now_ms() AS "nowMs", ${IS_BROKER_AWAY} AS "isBrokerAway",
       (SELECT min(since) FROM heartbeats
        WHERE service = 'ingest-api' AND seen_at >= now_ms() - ${PRESUMED_DEAD_MS}) AS "upSinceMs"`,
  );
  if (head.upSinceMs === null) return { ...head, outages: [] };
  const isUnbroken = last?.upSinceMs === head.upSinceMs;
  return { ...head, outages: isUnbroken ? last.outages : await readOutages(db, head.upSinceMs) };
}

export interface WatchedSeries extends Series {
  live: boolean;
  retiredAt: number | null;
  importedAt: number | null;
  importedUntil: number | null;
  /** When some of its readings were last deleted, and when all were. */
  trimmedAt: number | null;
  deletedAt: number | null;
  /** When a review or a site visit that covers it was last made or undone, or else 0. */
  reviewedAt: number;
  /** None of those rejects a reading at this time or later. */
  rejectedUntil: number | null;
}

const WATCHED = `${SERIES_COLUMNS}, live, retired_at AS "retiredAt", imported_at AS "importedAt", imported_until AS "importedUntil",
  trimmed_at AS "trimmedAt", (SELECT trimmed_at FROM deleted_series WHERE series_id = s.id) AS "deletedAt",
  reviewed.*`;
const REVIEWED = `LATERAL (
  SELECT coalesce(max(greatest(created_at, undone_at)), 0) AS "reviewedAt",
    max(to_t) FILTER (WHERE action = 'reject' AND undone_at IS NULL) AS "rejectedUntil"
  FROM reviewed_series JOIN reviews r ON r.id = review_id WHERE series_id = s.id) reviewed`;

async function withVisits(db: Sql, all: WatchedSeries[]): Promise<WatchedSeries[]> {
  const sites = await db.query<Tagged & { at: number; to: number }>(
    'SELECT tags, max(created_at) AS at, max(to_t) AS "to" FROM flags WHERE tags IS NOT NULL GROUP BY tags',
  );
  if (sites.length === 0) return all;
  const visited = coveringEach(
    sites,
    all.map((series) => [series]),
  );
  all.forEach((series, i) => {
    for (const { at, to } of visited[i]) {
      series.reviewedAt = Math.max(series.reviewedAt, at);
      series.rejectedUntil = Math.max(series.rejectedUntil ?? to, to);
    }
  });
  return all;
}

export async function seriesInPartition(db: Sql, partition: number): Promise<WatchedSeries[]> {
  const text = `SELECT ${WATCHED} FROM known_series s, ${REVIEWED} WHERE partition = $1 ORDER BY id`;
  return withVisits(db, await db.query(text, [partition]));
}

export async function watchedSeries(db: Sql, ids: number[]): Promise<WatchedSeries[]> {
  const text = `SELECT ${WATCHED} FROM series s, ${REVIEWED} WHERE id = ANY($1) ORDER BY id`;
  return withVisits(db, await db.query(text, [ids]));
}

export interface WatchKey {
  ruleId: number;
  source: string;
}

export interface SavedWatch<State> extends WatchKey {
  /** The last log entry that the state has taken in. */
  seq: number;
  isAsleep: boolean;
  state: State;
}

/** Saved state is its format's version in one byte, and then V8's serialization. */
function readState(saved: Buffer | null, version: number): unknown {
  try {
    return saved?.[0] === version ? deserialize(saved.subarray(1)) : undefined;
  } catch {
    // A newer Node wrote it.
    return undefined;
  }
}

/** A state is undefined when it is asleep, or was saved in another format than `version`. */
export async function loadWatches<State>(
  db: Sql,
  partition: number,
  version: number,
): Promise<SavedWatch<State | undefined>[]> {
  const rows = await db.query<SavedWatch<Buffer | null>>(
    `SELECT rule_id AS "ruleId", source, seq, is_asleep AS "isAsleep", CASE WHEN NOT is_asleep THEN state END AS state
     FROM watches WHERE partition = $1`,
    [partition],
  );
  return rows.map((row) => ({ ...row, state: readState(row.state, version) as State | undefined }));
}

const KEYS = rowSet('k', { ruleId: 'int4', source: 'text' });

/** The state, if any, that each of these watches fell asleep with. */
export async function loadSleepers<State>(
  db: Sql,
  partition: number,
  keys: WatchKey[],
  version: number,
): Promise<(State | undefined)[]> {
  if (keys.length === 0) return [];
  const rows = await db.query<{ state: Buffer | null }>(
    `SELECT (SELECT state FROM watches w WHERE is_asleep AND partition = ${KEYS.param(1)}
       AND rule_id = k.ruleId AND md5(w.source) = md5(k.source))
     FROM ${KEYS.from} ORDER BY nth`,
    [...KEYS.values(keys), partition],
  );
  return rows.map(({ state }) => readState(state, version) as State | undefined);
}

const WATCHES = rowSet('w', {
  ruleId: 'int4',
  source: 'text',
  seq: 'int8',
  isAsleep: 'bool',
  state: 'bytea',
});

export async function saveWatches(
  tx: Sql,
  partition: number,
  watches: SavedWatch<unknown>[],
  version: number,
): Promise<void> {
  for (const chunk of chunks(watches, 500)) {
    const rows = chunk.map(({ ruleId, source, seq, isAsleep, state }) => ({
      ruleId,
      source,
      seq,
      isAsleep,
      state: Buffer.concat([Buffer.of(version), serialize(state)]),
    }));
    await tx.query(
      `INSERT INTO watches SELECT ${WATCHES.param(1)}, ${WATCHES.names} FROM ${WATCHES.from}
       ON CONFLICT (partition, rule_id, md5(source)) DO UPDATE
         SET seq = excluded.seq, is_asleep = excluded.is_asleep, state = excluded.state`,
      [...WATCHES.values(rows), partition],
    );
  }
}

export async function deleteWatches(tx: Sql, partition: number, keys: WatchKey[]): Promise<void> {
  if (keys.length === 0) return;
  await tx.query(
    `DELETE FROM watches WHERE partition = ${KEYS.param(1)}
       AND (rule_id, md5(source)) IN (SELECT k.ruleId, md5(k.source) FROM ${KEYS.from})`,
    [...KEYS.values(keys), partition],
  );
}

export async function loadLookouts(
  db: Sql,
  partition: number,
  version: number,
): Promise<Buffer | undefined> {
  const rows = await db.query<{ state: Buffer }>(
    'SELECT state FROM lookouts WHERE partition = $1 AND version = $2',
    [partition, version],
  );
  return rows[0]?.state;
}

export async function saveLookouts(
  tx: Sql,
  partition: number,
  state: Uint8Array,
  version: number,
): Promise<void> {
  await tx.query(
    `INSERT INTO lookouts VALUES ($1, $2, $3)
     ON CONFLICT (partition) DO UPDATE SET version = excluded.version, state = excluded.state`,
    [partition, version, state],
  );
}
