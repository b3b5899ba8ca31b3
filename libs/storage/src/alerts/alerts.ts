import {
  type Alert,
  type AlertQuery,
  type PlacedAlert,
  type Readings,
  type RuleAlert,
  type Series,
  type SeriesRange,
  allocateReadings,
} from '#domain';
import { readRanges } from '../read.js';
import { SERIES_COLUMNS } from '../series.js';
import { type Sql, rowSet } from '../sql.js';

/** The columns of a `PlacedAlert` but the alert itself, for a query that calls its alerts `a`. */
export const PLACE = `a.source, (SELECT location FROM locations WHERE md5(source) = md5(a.source)) AS location`;

/** For the timeline, such as "firing as event: level moved too". */
export const describeState = (body: string) =>
  `concat(${body} ->> 'state', ' as ' || (${body} ->> 'verdict'), ': ' || (
     SELECT string_agg(reason, '; ') FROM jsonb_array_elements_text(${body} -> 'reasons') reason))`;

export interface AlertChange {
  seriesId: number;
  alert: RuleAlert;
  /** Subscribers should hear of this change. */
  announce: boolean;
}

const CHANGES = rowSet('c', {
  rule_id: 'int4',
  series_id: 'int4',
  started_at: 'int8',
  fault: 'text',
  body: 'jsonb',
  announce: 'bool',
});
const SAME_ALERT = 'series_id, started_at, fault, rule_id';

/**
 * Saves each alert's latest form, and puts the announced ones in the outbox, in the order given.
 * An alert keeps the rule name that it began with, as receivers know it by that.
 */
export async function saveAlerts(tx: Sql, changes: AlertChange[]): Promise<void> {
  if (changes.length === 0) return;
  const rows = changes.map(({ seriesId, alert, announce }) => ({
    rule_id: alert.ruleId,
    series_id: seriesId,
    started_at: alert.startedAt,
    fault: alert.check ?? '',
    body: JSON.stringify(alert),
    announce,
  }));
  await tx.query(
    `WITH c AS (
       SELECT *, coalesce(lag(body ->> 'state') OVER (PARTITION BY ${SAME_ALERT} ORDER BY nth), (
         SELECT body ->> 'state' FROM alerts
         WHERE kind = 'rule' AND (${SAME_ALERT}) = (c.series_id, c.started_at, c.fault, c.rule_id))) AS was
       FROM ${CHANGES.from}
     ), saved AS (
       INSERT INTO alerts AS a (kind, ${SAME_ALERT}, source, body)
       SELECT DISTINCT ON (started_at, rule_id, series_id, fault)
         'rule', ${SAME_ALERT}, (SELECT source FROM series WHERE id = series_id), body
       FROM c ORDER BY started_at, rule_id, series_id, fault, nth DESC
       ON CONFLICT (${SAME_ALERT}) WHERE kind = 'rule' DO UPDATE
         SET body = jsonb_set(excluded.body, '{rule}', a.body -> 'rule')
       RETURNING id, ${SAME_ALERT}, overruled IS NOT NULL AS is_overruled,
         jsonb_build_object('id', id, 'rule', body -> 'rule', 'acknowledged', acknowledged, 'overruled', null) AS kept
     ), changed AS (
       SELECT * FROM c JOIN saved USING (${SAME_ALERT}) WHERE announce OR was IS DISTINCT FROM body ->> 'state'
     ), noted AS (
       INSERT INTO timeline (alert_id, kind, text) SELECT id, 'verdict', ${describeState('body')} FROM changed ORDER BY nth
     )
     INSERT INTO outbox (alert_id, snapshot, is_new)
     SELECT id, CASE WHEN NOT is_overruled THEN body || kept END,
       announce AND NOT is_overruled AND (body ->> 'state' = 'firing' OR (body -> 'late')::boolean)
     -- An event too old to tell of may still be on its way downstream.
     FROM changed WHERE announce OR is_overruled OR body ->> 'verdict' = 'event' ORDER BY nth`,
    CHANGES.values(rows),
  );
}

export interface Finding {
  series: Series;
  /** What found it. Subscribers match and group by this, as by a rule's name. */
  rule: string;
  runId: number;
  /** Completes "turbidity was …". */
  condition: string;
  reasons: string[];
  value: number;
  startedAt: number;
  endedAt: number;
  severity?: Alert['severity'];
}

const FINDINGS = rowSet('f', {
  series_id: 'int4',
  source: 'text',
  started_at: 'int8',
  body: 'jsonb',
});

/** Makes each an alert that is already over, and returns their ids. */
export async function publishFindings(tx: Sql, findings: Finding[]): Promise<number[]> {
  const rows = findings.map(({ series: { id, source, metric, tags }, severity, ...found }) => {
    const body: Omit<Alert, 'id' | 'acknowledged' | 'overruled'> = {
      ...found,
      ruleId: null,
      metric,
      tags,
      severity: severity ?? 'info',
      check: null,
      state: 'resolved',
      verdict: 'finding',
      verified: false,
      late: false,
      notifiedAt: Date.now(),
    };
    return { series_id: id, source, started_at: found.startedAt, body: JSON.stringify(body) };
  });
  const added = await tx.query<{ id: number }>(
    `WITH added AS (
       INSERT INTO alerts (kind, ${FINDINGS.names}) SELECT 'finding', ${FINDINGS.names} FROM ${FINDINGS.from}
       ORDER BY nth RETURNING id, body
     ), noted AS (
       INSERT INTO timeline (alert_id, kind, text) SELECT id, 'verdict', 'found by run ' || (body ->> 'runId') FROM added
     )
     INSERT INTO outbox (alert_id, is_new) SELECT id, true FROM added ORDER BY id RETURNING alert_id AS id`,
    FINDINGS.values(rows),
  );
  return added.map(({ id }) => id);
}

/** Newest first. */
export async function listAlerts(
  db: Sql,
  { state, verdict, ruleId, metric, tag = {}, isOver, isSilent, before, limit }: AlertQuery,
): Promise<Alert[]> {
  const rows = await db.query<{ alert: Alert }>(
    `SELECT shown(a) AS alert FROM alerts a
     WHERE ($1::text IS NULL OR state = $1) AND (verdict = $2 OR $2::text IS NULL AND kind <> 'finding')
       AND ($3::int8 IS NULL OR rule_id = $3) AND id < $4 AND ($6::text IS NULL OR body ->> 'metric' = $6)
       AND NOT EXISTS (SELECT FROM jsonb_each($7) WHERE (value ? (body -> 'tags' ->> key)) IS NOT TRUE)
       AND ($8::bool IS NULL OR (state IN ('resolved', 'suppressed')) = $8)
       AND ($9::bool IS NULL OR (body ->> 'condition' = 'silent') = $9)
     ORDER BY id DESC LIMIT $5`,
    [
      state,
      verdict,
      ruleId,
      before ?? Number.MAX_SAFE_INTEGER,
      limit,
      metric,
      tag,
      isOver,
      isSilent,
    ],
  );
  return rows.map(({ alert }) => alert);
}

/** Oldest first. */
export function placedAlerts(db: Sql, ids: number[]): Promise<PlacedAlert[]> {
  return db.query(
    `SELECT shown(a) AS alert, ${PLACE} FROM alerts a WHERE id = ANY($1) ORDER BY id`,
    [ids],
  );
}

export async function getAlert(db: Sql, id: number): Promise<Alert | undefined> {
  return (await placedAlerts(db, [id]))[0]?.alert;
}

/** The alerts that are pending or firing. */
export function liveAlerts(db: Sql): Promise<PlacedAlert[]> {
  return db.query(
    `SELECT shown(a) AS alert, ${PLACE} FROM alerts a WHERE state IN ('pending', 'firing')`,
  );
}

/** The alerts that rules hold open on a partition's series, whatever people have said of them. */
export function openAlerts(db: Sql, partition: number): Promise<Omit<AlertChange, 'announce'>[]> {
  return db.query(
    `SELECT series_id AS "seriesId", body AS alert FROM alerts a JOIN series s ON s.id = series_id
     WHERE body ->> 'endedAt' IS NULL AND kind = 'rule' AND partition = $1`,
    [partition],
  );
}

/** Readings of the series that an alert is about. None if it has no series. */
export async function readingsOfAlert(
  db: Sql,
  id: number,
  range: Omit<SeriesRange, 'series'>,
): Promise<Readings> {
  const series = await db.query<Series>(
    `SELECT ${SERIES_COLUMNS} FROM series WHERE id = (SELECT series_id FROM alerts WHERE id = $1)`,
    [id],
  );
  for await (const { readings } of readRanges(
    db,
    series.map((one) => ({ ...range, series: one })),
  ))
    return readings;
  return allocateReadings(0);
}
