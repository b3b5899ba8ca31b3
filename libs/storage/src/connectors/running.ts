// Which process runs a connector, and what it reports.
import { type ConnectorRequest, MINUTE, SECOND } from '#domain';
import type { Sql } from '../sql.js';

export const CONNECTOR_LEASE_MS = 8 * SECOND;

/** SQL for whether a broker may be holding readings for us: we have lately lost it, or only just regained it. */
export const IS_BROKER_AWAY = `EXISTS (
  SELECT FROM connectors WHERE type IN ('mqtt', 'kafka-in') AND NOT paused
    AND connected_changed_at > now_ms() - CASE WHEN connected THEN ${15 * SECOND} ELSE ${5 * MINUTE} END)`;

export interface LeasedConnector {
  id: number;
  version: number;
  /** With the secrets. */
  settings: Exclude<ConnectorRequest, { type: 'faro' }>;
  installation: string;
}

/** Renews the owner's leases and takes any that have lapsed. `connected` lists those that it has connected. */
export function leaseConnectors(
  db: Sql,
  owner: string,
  connected: number[],
): Promise<LeasedConnector[]> {
  return db.query<LeasedConnector>(
    `UPDATE connectors SET lease_owner = $1, lease_until = now_ms() + $2, connected = id = ANY($3),
       connected_changed_at = CASE WHEN connected = (id = ANY($3)) THEN connected_changed_at ELSE now_ms() END
     WHERE id IN (
       SELECT id FROM connectors
       WHERE type <> 'faro' AND NOT paused AND (lease_owner = $1 OR lease_until < now_ms())
       ORDER BY id FOR NO KEY UPDATE)
     RETURNING id, version, (SELECT id FROM installation) AS installation,
       settings || secrets || jsonb_build_object('type', type, 'name', name) AS settings`,
    [owner, CONNECTOR_LEASE_MS, connected],
  );
}

export async function releaseConnectors(db: Sql, owner: string): Promise<void> {
  await db.query(
    'UPDATE connectors SET lease_owner = NULL, lease_until = 0 WHERE lease_owner = $1',
    [owner],
  );
}

/** What a connector has done since its last report. */
export interface ConnectorNews {
  stored: number;
  skipped: number;
  error?: string;
}

export async function reportConnector(
  db: Sql,
  id: number,
  { stored, skipped, error }: ConnectorNews,
): Promise<void> {
  await db.query(
    `UPDATE connectors SET stored = stored + $2, skipped = skipped + $3,
       last_stored_at = CASE WHEN $2 > 0 THEN now_ms() ELSE last_stored_at END,
       last_error = coalesce($4, last_error),
       last_error_at = CASE WHEN $4 IS NULL THEN last_error_at ELSE now_ms() END
     WHERE id = $1`,
    [id, stored, skipped, error?.replaceAll('\0', '')],
  );
}
