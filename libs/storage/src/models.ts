// Named, versioned fault classifiers. A version never changes.
import { deserialize, serialize } from 'node:v8';
import { InputError, type ModelDraft, type ModelInfo, type StoredModel, quote } from '#domain';
import type { Database } from './database.js';
import type { Sql } from './sql.js';

interface ModelRow {
  info: ModelDraft;
  version: number;
  createdAt: number;
}

/** Scheduled training adds a version each time. */
const VERSIONS_KEPT = 100;

const MODEL = 'info, version, created_at AS "createdAt"';
const NAMED = 'name = $1 AND ($2::int4 IS NULL OR version = $2)';
const NEWEST = `FROM models WHERE ${NAMED} ORDER BY version DESC LIMIT 1`;

const infoOf = ({ info, version, createdAt }: ModelRow): ModelInfo => ({
  ...info,
  version,
  createdAt,
});

/** Adds the next version. A run that saves twice gets the version that it saved first. */
export async function saveModel(
  db: Sql,
  runId: number,
  draft: ModelDraft,
  body: unknown,
): Promise<ModelInfo> {
  const [row] = await db.query<ModelRow>(
    `WITH named AS (
       INSERT INTO model_names SELECT $1, 1 WHERE NOT EXISTS (SELECT FROM models WHERE run_id = $2)
       ON CONFLICT (name) DO UPDATE SET last_version = model_names.last_version + 1 RETURNING *
     ), saved AS (
       INSERT INTO models (name, version, run_id, info, body)
       SELECT name, last_version, $2, $3, $4 FROM named
       ON CONFLICT (run_id) DO UPDATE SET run_id = $2 RETURNING *
     ), dropped AS (
       DELETE FROM models WHERE name = $1 AND version <= (SELECT last_version FROM named) - $5
     )
     SELECT ${MODEL} FROM saved
     UNION ALL SELECT ${MODEL} FROM models WHERE run_id = $2`,
    [draft.name, runId, draft, serialize(body), VERSIONS_KEPT],
  );
  return infoOf(row);
}

/** The newest version, unless one is named. */
export async function findModel(
  db: Sql,
  name: string,
  version?: number,
): Promise<ModelInfo | undefined> {
  return (await db.query<ModelRow>(`SELECT ${MODEL} ${NEWEST}`, [name, version])).map(infoOf)[0];
}

/** As `findModel`, with what was learned. Throws when there is none. */
export async function loadModel(db: Sql, name: string, version?: number): Promise<StoredModel> {
  const [row] = await db.query<ModelRow & { body: Buffer }>(`SELECT ${MODEL}, body ${NEWEST}`, [
    name,
    version,
  ]);
  if (row) return { info: infoOf(row), body: deserialize(row.body) };
  throw new InputError(
    `There is no ${version === undefined ? '' : `version ${version} of `}model ${quote(name)}`,
  );
}

/** The newest version of each, by name. */
export async function latestModels(db: Sql): Promise<ModelInfo[]> {
  const rows = await db.query<ModelRow>(
    `SELECT DISTINCT ON (name) ${MODEL} FROM models ORDER BY name, version DESC`,
  );
  return rows.map(infoOf);
}

/** Newest first. */
export async function modelVersions(db: Sql, name: string): Promise<ModelInfo[]> {
  const rows = await db.query<ModelRow>(
    `SELECT ${MODEL} FROM models WHERE name = $1 ORDER BY version DESC`,
    [name],
  );
  return rows.map(infoOf);
}

/** Every version, unless one is named. Returns how many there were. Never leaves a rule without its model. */
export function deleteModel(db: Database, name: string, version?: number): Promise<number> {
  return db.transaction(async (tx) => {
    await tx.query('SELECT FROM model_names WHERE name = $1 FOR UPDATE', [name]);
    const gone = await tx.query(`DELETE FROM models WHERE ${NAMED} RETURNING 1`, [name, version]);
    const [rule] = await tx.query<{ name: string }>(
      `SELECT body ->> 'name' AS name FROM rules
       WHERE body #>> '{when,fault,model}' = $1 AND NOT EXISTS (SELECT FROM models WHERE name = $1)`,
      [name],
    );
    if (!rule || gone.length === 0) return gone.length;
    const cause = `Rule ${quote(rule.name)} uses model ${quote(name)}. Delete or change it first.`;
    throw new InputError(cause, 'conflict');
  });
}
