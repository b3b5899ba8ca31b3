import type { Mapping, MappingOptions } from '#domain';
import type { Sql } from './sql.js';

const COLUMNS = 'name, options, updated_at AS "updatedAt"';

export function listMappings(db: Sql): Promise<Mapping[]> {
  return db.query<Mapping>(`SELECT ${COLUMNS} FROM mappings ORDER BY name`);
}

export async function findMapping(db: Sql, name: string): Promise<Mapping | undefined> {
  return (await db.query<Mapping>(`SELECT ${COLUMNS} FROM mappings WHERE name = $1`, [name])).at(0);
}

export async function saveMapping(
  db: Sql,
  name: string,
  options: MappingOptions,
): Promise<Mapping> {
  const [saved] = await db.query<Mapping>(
    `INSERT INTO mappings (name, options) VALUES ($1, $2)
     ON CONFLICT (name) DO UPDATE SET options = $2, updated_at = now_ms() RETURNING ${COLUMNS}`,
    [name, options],
  );
  return saved;
}

export async function deleteMapping(db: Sql, name: string): Promise<boolean> {
  return (await db.query('DELETE FROM mappings WHERE name = $1 RETURNING name', [name])).length > 0;
}
