import type { Decision, Drift, Fill, Review, ReviewQuery, TimeRange } from '#domain';
import type { Sql } from '../sql.js';
import { HAS_NAME, OVERLAPS, rangeFilterValues } from './filter.js';
import { clearFlags } from './flags.js';

const SERIES_OF_REVIEW = 'reviewed_series JOIN series s ON s.id = series_id WHERE review_id = r.id';

const REVIEW = `id, action,
  (SELECT coalesce(json_agg(json_build_object('metric', metric, 'tags', tags) ORDER BY s.id), '[]')
   FROM ${SERIES_OF_REVIEW}) AS series,
  from_t AS "from", to_t AS "to", alert_id AS "alertId", step,
  start_offset AS "startOffset", end_offset AS "endOffset", author, reason, created_at AS "createdAt",
  undone_at AS "undoneAt", undone_by AS "undoneBy", undo_reason AS "undoReason"`;

export type NewReview = Decision &
  Partial<Drift & Fill> & { seriesIds: number[]; alertId?: number; author: string; reason: string };

/** Returns its id. */
export async function addReview(tx: Sql, review: NewReview): Promise<number> {
  const { action, from, to, step, startOffset, endOffset, alertId, author, reason } = review;
  const [{ id }] = await tx.query<{ id: number }>(
    `WITH r AS (
       INSERT INTO reviews (action, from_t, to_t, step, start_offset, end_offset, alert_id, author, reason)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING id
     ), linked AS (INSERT INTO reviewed_series SELECT unnest($10::int4[]), id FROM r)
     SELECT id FROM r`,
    [action, from, to, step, startOffset, endOffset, alertId, author, reason, review.seriesIds],
  );
  return id;
}

export async function getReview(db: Sql, id: number): Promise<Review | undefined> {
  return (await db.query<Review>(`SELECT ${REVIEW} FROM reviews r WHERE id = $1`, [id]))[0];
}

/** Newest first, with those that were undone. */
export function listReviews(db: Sql, query: ReviewQuery): Promise<Review[]> {
  const { action, alertId, before = Number.MAX_SAFE_INTEGER, limit } = query;
  return db.query<Review>(
    `SELECT ${REVIEW} FROM reviews r
     WHERE ${OVERLAPS} AND EXISTS (SELECT FROM ${SERIES_OF_REVIEW} AND ${HAS_NAME})
       AND ($5::text IS NULL OR action = $5) AND ($6::int8 IS NULL OR alert_id = $6) AND id < $7
     ORDER BY id DESC LIMIT $8`,
    [...rangeFilterValues(query), action, alertId, before, limit],
  );
}

/** Undoing it again changes nothing. */
export async function undoReview(
  tx: Sql,
  id: number,
  author: string,
  reason?: string,
): Promise<void> {
  await tx.query(
    `UPDATE reviews SET undone_at = now_ms(), undone_by = $2, undo_reason = $3
     WHERE id = $1 AND undone_at IS NULL`,
    [id, author, reason],
  );
}

/** For deleted readings: drops their flags, the reviews inside the range, and any fill that touches it. */
export async function forgetReview(
  tx: Sql,
  seriesIds: number[],
  { from, to }: TimeRange,
): Promise<void> {
  await clearFlags(
    tx,
    seriesIds.map((seriesId) => ({ seriesId, from, to })),
  );
  await tx.query(
    `DELETE FROM reviewed_series USING reviews r WHERE r.id = review_id AND series_id = ANY($1)
       AND CASE action WHEN 'fill' THEN to_t >= $2 AND from_t <= $3 ELSE from_t >= $2 AND to_t <= $3 END`,
    [seriesIds, from, to],
  );
}
