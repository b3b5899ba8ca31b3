// A large MariaDB table through `stillwell migrate`.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { hasMariadb, startMariadb } from '../../test/support/mariadb.js';
import type { Api } from '../api.js';
import { measureLoad, printLoads } from './load.js';
import { scaled } from './measure.js';

const ROWS = scaled(2e6);
const SENSORS = 200;

export async function migrate(api: Api): Promise<void> {
  if (!hasMariadb()) return console.log('Migrating is left out, as MariaDB is not installed');
  console.log(`Migrating a MariaDB table of ${SENSORS} sensors in local time, once`);
  const maria = await startMariadb();
  try {
    await maria.sql(`
      CREATE TABLE sensors SELECT seq AS identity, CONCAT('room-', seq) AS room, seq DIV 20 AS floor FROM seq_1_to_${SENSORS};
      CREATE TABLE temperature (id BIGINT PRIMARY KEY, time DATETIME, value DOUBLE, identity INT);
      INSERT INTO temperature
        SELECT seq, TIMESTAMP '2023-04-01 00:00:00' + INTERVAL (seq DIV ${SENSORS}) MINUTE,
          ROUND(20 + 3 * SIN(seq / 1e5) + RAND(1), 2), 1 + seq % ${SENSORS}
        FROM seq_1_to_${ROWS}`);
    const path = join(api.server.data, 'mapping.yaml');
    const mapping = {
      source: maria.url,
      timezone: 'Europe/Berlin',
      lookup: { table: 'sensors', key: 'identity', tags: ['room', 'floor'] },
      tables: [{ table: 'temperature', metric: 'temperature' }],
    };
    await writeFile(path, stringify(mapping));
    const { row } = await measureLoad(api, {
      work: 'A MariaDB table, with the check of counts',
      readings: ROWS,
      args: ['migrate', path],
      env: { PASSWORD: maria.password },
    });
    printLoads([row]);
  } finally {
    await maria.stop();
  }
}
