import type { MigrationInterface, QueryRunner } from 'typeorm';
import type { Sql } from '../sql.js';
import { READINGS } from './001-readings.js';
import { READINGS_VIEW } from './002-readings-view.js';
import { RUNS } from './003-runs.js';
import { ALERTS } from './004-alerts.js';
import { ACCESS } from './005-access.js';
import { REVIEW } from './006-review.js';
import { MODELS } from './007-models.js';
import { SCHEDULES } from './008-schedules.js';
import { IMPORTS } from './009-imports.js';
import { CONNECTORS } from './010-connectors.js';
import { RETENTION } from './011-retention.js';
import { SUBSCRIPTIONS } from './012-subscriptions.js';
import { AUDIT } from './013-audit.js';

/** Append only: a released step is never edited or moved. */
const STEPS = {
  READINGS,
  READINGS_VIEW,
  RUNS,
  ALERTS,
  ACCESS,
  REVIEW,
  MODELS,
  SCHEDULES,
  IMPORTS,
  CONNECTORS,
  RETENTION,
  SUBSCRIPTIONS,
  AUDIT,
};

export const MIGRATIONS = Object.entries(STEPS).map(
  ([name, sql], i) =>
    class implements MigrationInterface {
      // TypeORM orders migrations by the 13 digits that end their names.
      readonly name = `${name}_${1_000_000_000_001 + i}`;

      async up(runner: QueryRunner): Promise<void> {
        await runner.query(sql);
      }

      down(): Promise<void> {
        return Promise.reject(new Error('Migrations only go forward. Restore a backup instead.'));
      }
    },
);

/** The version of the database's format that this program writes: the number of its steps. */
export const FORMAT_VERSION = MIGRATIONS.length;

/** The version of a database's format, and 0 for one that Stillwell has never opened. */
export async function formatVersionOf(db: Pick<Sql, 'query'>): Promise<number> {
  const [{ isOurs }] = await db.query<{ isOurs: boolean }>(
    // Any program built on TypeORM has a table of migrations.
    `SELECT to_regclass('migrations') IS NOT NULL AND to_regclass('write_log') IS NOT NULL AS "isOurs"`,
  );
  if (!isOurs) return 0;
  const [{ steps }] = await db.query<{ steps: number }>(
    'SELECT count(*)::int4 AS steps FROM migrations',
  );
  return steps;
}

/** An older program would misread what a newer one wrote, and write what that one cannot read. */
export async function refuseNewerFormat(db: Sql): Promise<void> {
  const version = await formatVersionOf(db);
  if (version > FORMAT_VERSION) {
    throw new Error(
      `its format is version ${version}, and this Stillwell knows only up to ${FORMAT_VERSION}. ` +
        'Nothing was changed. Upgrade Stillwell, or restore a backup that this version made',
    );
  }
}
