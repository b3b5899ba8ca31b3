// Connectors as an admin edits and sees them.
import { randomBytes } from 'node:crypto';
import {
  CONNECTOR_LIMITS,
  CONNECTOR_SECRETS,
  type Connector,
  type ConnectorRequest,
  InputError,
  quote,
} from '#domain';
import type { Database } from '../database.js';
import type { Sql } from '../sql.js';
import { cursorOf } from './publishing.js';

type Fields = Record<string, unknown>;

interface Row {
  type: string;
  name: string;
  settings: Fields;
  secrets: Fields;
}

/** The setting that names our session at a broker. Two installations must never share one. */
const SESSION_FIELDS: Record<string, string | undefined> = {
  mqtt: 'clientId',
  'kafka-in': 'group',
};

const brokerOf = ({ url, brokers, tls, ca }: Fields) => JSON.stringify([url, brokers, tls, ca]);

/** An edit keeps the session, and the secrets that it leaves out but still needs. */
function toRow({ type, name, ...given }: ConnectorRequest, old?: Row): Row {
  const settings: Fields = given;
  const session = SESSION_FIELDS[type];
  if (session)
    settings[session] ??= old?.settings[session] ?? `stillwell-${randomBytes(6).toString('hex')}`;

  const secrets: Fields = {};
  for (const secret of CONNECTOR_SECRETS) {
    const owner = secret === 'password' ? 'username' : 'cert';
    const kept = settings[secret] || !settings[owner] ? undefined : old?.secrets[secret];
    // Otherwise an edit could send a secret to a server that would reveal it.
    if (kept && brokerOf(old!.settings) !== brokerOf(settings))
      throw new InputError(`${secret}: must be given again, as the broker changes`);
    secrets[secret] = settings[secret] ?? kept;
    delete settings[secret];
    if (secrets[secret] && !settings[owner]) throw new InputError(`${secret}: needs a ${owner}`);
  }
  return { type, name, settings, secrets };
}

/** Edits take turns, so that names and the count can be checked. */
function editing<T>(db: Database, edit: (tx: Sql) => Promise<T>): Promise<T> {
  return db.transaction(async (tx) => {
    await tx.query('SELECT FROM installation FOR UPDATE');
    return edit(tx);
  });
}

async function checkRoom(tx: Sql, name: string, id = 0): Promise<void> {
  const others = await tx.query<{ name: string }>('SELECT name FROM connectors WHERE id <> $1', [
    id,
  ]);
  if (others.some((other) => other.name === name))
    throw new InputError(`There is already a connector named ${quote(name)}`, 'conflict');
  if (others.length >= CONNECTOR_LIMITS.connectors)
    throw new InputError(
      `There may be at most ${CONNECTOR_LIMITS.connectors} connectors`,
      'conflict',
    );
}

export function createConnector(db: Database, request: ConnectorRequest): Promise<number> {
  const { type, name, settings, secrets } = toRow(request);
  const key = type === 'faro' ? `page_${randomBytes(16).toString('base64url')}` : null;
  return editing(db, async (tx) => {
    await checkRoom(tx, name);
    const [{ id }] = await tx.query<{ id: number }>(
      `INSERT INTO connectors (type, name, settings, secrets, key) VALUES ($1, $2, $3, $4, $5) RETURNING id`,
      [type, name, settings, secrets, key],
    );
    if (type === 'kafka-out') {
      await tx.query(
        `INSERT INTO log_cursors (consumer, partition, seq) SELECT $1, partition, last_seq FROM log_partitions`,
        [cursorOf(id)],
      );
    }
    return id;
  });
}

/** False if there is no such connector. Editing a web app also gives it a new allowance of metrics. */
export function replaceConnector(
  db: Database,
  id: number,
  request: ConnectorRequest,
): Promise<boolean> {
  return editing(db, async (tx) => {
    const [old] = await tx.query<Row>(
      'SELECT type, name, settings, secrets FROM connectors WHERE id = $1',
      [id],
    );
    if (!old) return false;
    if (old.type !== request.type)
      throw new InputError(`type: connector ${id} is ${old.type}, which cannot change`, 'conflict');
    const { name, settings, secrets } = toRow(request, old);
    await checkRoom(tx, name, id);
    await tx.query(
      `UPDATE connectors SET name = $2, settings = $3, secrets = $4, version = version + 1,
         connected = false, last_error = NULL, last_error_at = NULL WHERE id = $1`,
      [id, name, settings, secrets],
    );
    if (old.type === 'faro')
      await tx.query('DELETE FROM browser_metrics WHERE app = $1', [old.name]);
    return true;
  });
}

export async function pauseConnector(db: Sql, id: number, paused: boolean): Promise<void> {
  await db.query('UPDATE connectors SET paused = $2 WHERE id = $1', [id, paused]);
}

export async function deleteConnector(db: Sql, id: number): Promise<boolean> {
  const gone = await db.query(
    `WITH cursors AS (DELETE FROM log_cursors WHERE consumer = $2)
     DELETE FROM connectors WHERE id = $1 RETURNING id`,
    [id, cursorOf(id)],
  );
  return gone.length > 0;
}

/** All of them, or the one with this id. */
export async function listConnectors(db: Sql, id?: number): Promise<Connector[]> {
  const rows = await db.query<{ settings: Fields; key: string | null; id: number }>(
    `SELECT id, type, name, settings, key, paused, created_at AS "createdAt",
       ARRAY(SELECT jsonb_object_keys(secrets)) AS secrets,
       json_build_object(
         'connected', NOT paused AND (type = 'faro' OR (connected AND lease_until > now_ms())),
         'stored', stored, 'skipped', skipped, 'lastStoredAt', last_stored_at,
         'lastError', last_error, 'lastErrorAt', last_error_at,
         'backlog', (
           SELECT sum(coalesce(l.readings, 0)) FROM log_cursors c, LATERAL (
             SELECT sum(count) AS readings FROM write_log WHERE partition = c.partition AND seq > c.seq) l
           WHERE consumer = $2 || id)) AS status
     FROM connectors WHERE id = $1 OR $1 IS NULL ORDER BY id`,
    [id, cursorOf('')],
  );
  return rows.map(
    ({ settings, key, ...row }) => ({ ...row, ...settings, key: key ?? undefined }) as Connector,
  );
}
