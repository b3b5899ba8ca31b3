import type { MigrationInterface, QueryRunner } from 'typeorm';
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
