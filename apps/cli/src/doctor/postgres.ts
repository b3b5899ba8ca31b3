import { MINUTE, SECOND, messageOf } from '#domain/light';
import { FORMAT_VERSION, alertingLagMs, formatVersionOf } from '#storage/light';
import { type Queries, sqlOf, withPostgres } from '../up/probes.js';
import { OLDEST_POSTGRES } from '../up/programs.js';
import { type Finding, found, problem, warning } from './finding.js';

/** One process's pool. */
const SPARE_CONNECTIONS = 13;
const MOST_SKEW_MS = 5 * SECOND;

interface Facts {
  version: number;
  encoding: string;
  isStandby: boolean;
  mayCreate: boolean;
  spareConnections: number;
  now: number;
  off: string[];
}

const FACTS = `
SELECT current_setting('server_version_num')::int4 / 10000 AS version,
  current_setting('server_encoding') AS encoding,
  current_setting('transaction_read_only')::boolean AS "isStandby",
  coalesce(has_schema_privilege(current_schema(), 'CREATE'), false) AS "mayCreate",
  current_setting('max_connections')::int4 - (SELECT sum(numbackends)::int4 FROM pg_stat_database) AS "spareConnections",
  date_part('epoch', clock_timestamp()) * 1000 AS now,
  ARRAY(SELECT name FROM pg_settings WHERE setting = 'off'
    AND name IN ('fsync', 'synchronous_commit', 'full_page_writes', 'autovacuum')) AS off`;

export function checkPostgres(url: string): Promise<Finding[]> {
  return withPostgres(url, (client) => examine(sqlOf(client))).catch((error: unknown) => [
    problem(messageOf(error), fixFor((error as { code?: string }).code)),
  ]);
}

function fixFor(code = ''): string {
  if (code.startsWith('28')) return 'Correct the user and password in DATABASE_URL.';
  if (code === '3D000') return 'Create the database, or correct its name in DATABASE_URL.';
  if (code === '53300') return 'Raise max_connections.';
  return 'Start Postgres, or correct the host and port in DATABASE_URL.';
}

async function examine(db: Queries): Promise<Finding[]> {
  const [facts] = await db.query<Facts>(FACTS);
  const skewMs = Math.abs(facts.now - Date.now());
  const format = await formatVersionOf(db);
  const lagMs = format === FORMAT_VERSION ? Number(await alertingLagMs(db)) : 0;
  return found(
    [
      facts.version < OLDEST_POSTGRES &&
        problem(`version ${facts.version} is too old`, `Use ${OLDEST_POSTGRES} or newer.`),
      format > FORMAT_VERSION &&
        problem(
          `the format is version ${format}, and this Stillwell knows only up to ${FORMAT_VERSION}`,
          'Upgrade Stillwell, or restore a backup that this version made.',
        ),
      facts.encoding !== 'UTF8' &&
        problem(`the encoding is ${facts.encoding}`, "Create the database with ENCODING 'UTF8'."),
      facts.isStandby && problem('it is read-only', 'Point DATABASE_URL at the primary.'),
      !facts.mayCreate &&
        problem('our user may not create tables', 'Make that user the owner of the database.'),
      ...facts.off.map((name) =>
        problem(
          `${name} is off, so ${name === 'autovacuum' ? 'the write log will fill the disk' : 'a crash can lose acknowledged readings'}`,
          `Set ${name} = on, for the server, the database and the user.`,
        ),
      ),
      facts.spareConnections < SPARE_CONNECTIONS &&
        warning(
          `only ${facts.spareConnections} more connections are allowed`,
          `Raise max_connections: a busy process takes ${SPARE_CONNECTIONS}.`,
        ),
      skewMs > MOST_SKEW_MS &&
        warning(
          `its clock is ${Math.round(skewMs / SECOND)} s away from this machine's`,
          'Run NTP on both.',
        ),
      lagMs > MINUTE &&
        problem(
          `alerting is ${Math.round(lagMs / MINUTE)} min behind`,
          'Start the alerts service, read its log, or run a second one.',
        ),
    ],
    `version ${facts.version}, ${format ? `format ${format}` : 'with no tables of ours yet'}`,
  );
}
