import {
  type Label,
  type LabelFilter,
  type LabelOrigin,
  type LabelQuery,
  type LabelRequest,
  type LabelSpan,
  type SeriesName,
  type TimeRange,
  labelSpans,
  timeRange,
} from '#domain';
import { type Sql, rowSet } from '../sql.js';
import { HAS_NAME, OVERLAPS, rangeFilterValues } from './filter.js';

const NEW_LABELS = rowSet('n', {
  tags: 'jsonb',
  metric: 'text',
  exact: 'bool',
  from_t: 'int8',
  to_t: 'int8',
  label: 'text',
});

/** Returns their ids, in order. A later one in the list counts as newer. */
export async function addLabels(
  tx: Sql,
  labels: LabelRequest[],
  { origin, author }: { origin: LabelOrigin; author: string },
): Promise<number[]> {
  const rows = labels.map(({ tags, metric, exact = false, label, ...range }) => {
    const { from, to } = timeRange(range);
    return { tags: JSON.stringify(tags), metric, exact, from_t: from, to_t: to, label };
  });
  const added = await tx.query<{ id: number }>(
    `INSERT INTO labels (${NEW_LABELS.names}, origin, author)
     SELECT ${NEW_LABELS.names}, ${NEW_LABELS.param(1)}, ${NEW_LABELS.param(2)}
     FROM ${NEW_LABELS.from} ORDER BY nth RETURNING id`,
    [...NEW_LABELS.values(rows), origin, author],
  );
  return added.map(({ id }) => id);
}

const COVERS = `($2::text IS NULL OR coalesce(metric, $2) = $2)
  AND NOT EXISTS (SELECT FROM jsonb_each_text(tags) WHERE ($1::jsonb -> key ? value) IS NOT TRUE)
  AND NOT (exact AND EXISTS (SELECT FROM jsonb_object_keys($1::jsonb) own WHERE NOT tags ? own))`;
const FILTER = `${OVERLAPS}
  AND ($5::text IS NULL OR label = $5) AND ($6::text IS NULL OR origin = $6)`;

const filterValues = (filter: LabelFilter) => [
  ...rangeFilterValues(filter),
  filter.label,
  filter.origin,
];

/** Newest first. */
export function listLabels(db: Sql, query: LabelQuery): Promise<Label[]> {
  return db.query<Label>(
    `SELECT id, tags, metric, exact, from_t AS "from", to_t AS "to", label, origin, author,
       created_at AS "createdAt"
     FROM labels WHERE ${query.covering ? COVERS : HAS_NAME} AND ${FILTER} AND id < $7
     ORDER BY id DESC LIMIT $8`,
    [...filterValues(query), query.before ?? Number.MAX_SAFE_INTEGER, query.limit],
  );
}

/** Returns how many there were. */
export async function deleteLabels(tx: Sql, which: number[] | LabelFilter): Promise<number> {
  const deleted = Array.isArray(which)
    ? await tx.query('DELETE FROM labels WHERE id = ANY($1) RETURNING id', [which])
    : await tx.query(
        `DELETE FROM labels WHERE ${HAS_NAME} AND ${FILTER} RETURNING id`,
        filterValues(which),
      );
  return deleted.length;
}

/** For each group of series, such as a source's, its labelled spans that overlap the range. */
export async function labelsOf(
  db: Sql,
  groups: SeriesName[][],
  range: Partial<TimeRange> = {},
  origins: LabelOrigin[] = ['user'],
): Promise<LabelSpan[][]> {
  const { from, to } = timeRange(range);
  const labels = await db.query<Pick<Label, 'tags' | 'metric' | 'exact'> & LabelSpan>(
    `SELECT tags, metric, exact, greatest(from_t, $1) AS "from", least(to_t, $2) AS "to",
       -- To call an alert a glitch is to say that nothing was wrong.
       CASE WHEN (origin, label) = ('verdict', 'glitch') THEN 'normal' ELSE label END AS label
     FROM labels WHERE to_t > $1 AND from_t < $2 AND origin = ANY($3) ORDER BY id`,
    [from, to, origins],
  );
  return labelSpans(labels, groups);
}
