// Writes at half the top rate for a long time, to show whether anything keeps growing.
import { strictEqual } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { MINUTE, SECOND, SERVICES, type Status } from '#domain';
import type { Api } from '../api.js';
import { Fleet, toLines } from './fleet.js';
import { watchFleet } from './ingest.js';
import { memoryMb, peakMemory, scaled, timed, withCommas } from './measure.js';
import { pour } from './pour.js';
import { digested, waitFor } from './race.js';

const MINUTES = Number(process.env.SOAK_MINUTES ?? 20);
const SERIES = Number(process.env.SOAK_SERIES ?? 1000);
/** Ten rules then watch every series, and the top rate is the one that they can follow. */
const IS_WATCHED = Boolean(process.env.SOAK_WATCHED);
const EACH = 5000;
const ROWS = 20;
/** Above any real rate, so that the last reading is still in the past. */
const MOST_A_MINUTE = 3e8;

const TABLES = `
  SELECT sum(size) FILTER (WHERE relname = 'write_log') AS "logMb",
    sum(dead) FILTER (WHERE relname = 'write_log') AS "logDead",
    sum(size) FILTER (WHERE relname = 'blocks') AS "blocksMb",
    sum(dead) FILTER (WHERE relname = 'blocks') AS "blocksDead",
    sum(size) FILTER (WHERE relname NOT IN ('write_log', 'blocks')) AS "restMb",
    sum(dead) FILTER (WHERE relname NOT IN ('write_log', 'blocks')) AS "restDead",
    (SELECT sum(size) / 1e6 FROM pg_ls_waldir()) AS "walMb"
  FROM pg_class, LATERAL (SELECT pg_total_relation_size(oid) / 1e6 AS size,
    pg_stat_get_dead_tuples(oid) + pg_stat_get_dead_tuples(reltoastrelid) AS dead) s
  WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace`;

const whole = (n: number | string) => withCommas(Math.round(Number(n)));
const printRow = (cells: string[]) => console.log(`| ${cells.join(' | ')} |`);

async function sample(api: Api, db: pg.Client, stored: number): Promise<Record<string, string>> {
  const { unpackedReadings, unevaluatedReadings } = await api.call<Status>('/api/v1/status');
  const [size] = (await db.query<Record<string, string>>(TABLES)).rows;
  const memory = SERVICES.map((name) => [`${name}, MB`, whole(memoryMb(api.server.pid(name)))]);
  return {
    'Unpacked, k': whole(unpackedReadings / 1000),
    'Unevaluated, k': whole(unevaluatedReadings / 1000),
    ...(Object.fromEntries(memory) as Record<string, string>),
    'Log, MB (dead rows)': `${whole(size.logMb)} (${whole(size.logDead)})`,
    'Blocks, MB (dead rows)': `${whole(size.blocksMb)} (${whole(size.blocksDead)})`,
    'Bytes a packed reading': ((1e6 * Number(size.blocksMb)) / (stored - unpackedReadings)).toFixed(
      2,
    ),
    'Other tables, MB (dead rows)': `${whole(size.restMb)} (${whole(size.restDead)})`,
    'WAL, MB': whole(size.walMb),
  };
}

export async function soak(api: Api): Promise<void> {
  if (IS_WATCHED) await watchFleet(api);
  const fleet = new Fleet('load', SERIES, (MINUTES + 1) * MOST_A_MINUTE);
  let stored = 0;
  const write = (bodies: Parameters<typeof pour>[1]) =>
    pour(`${api.server.url}/write`, bodies, api.headers);

  async function burst(readings: number): Promise<number> {
    const bodies = fleet.bodies(readings, EACH, toLines);
    await sleep(100);
    const [ms] = await timed(async () => {
      await write(bodies);
      if (IS_WATCHED) await waitFor(api, (status) => status.unevaluatedReadings === 0);
    });
    stored += EACH * bodies.length;
    await digested(api);
    return (SECOND * EACH * bodies.length) / ms;
  }
  await burst(Math.max(20 * SERIES, scaled(2e6)));
  const topRate = await burst(scaled(1e7));
  console.log(
    `Soak: ${whole(SERIES)} ${IS_WATCHED ? 'watched ' : ''}series for ${MINUTES} min, at half of ${whole(topRate / 1000)} k readings a second\n`,
  );

  const start = performance.now();
  async function* paced() {
    for (let sent = 0; performance.now() - start < MINUTES * MINUTE; sent += EACH) {
      const earlyMs = start + (SECOND * sent) / (topRate / 2) - performance.now();
      if (earlyMs > 0) await sleep(earlyMs);
      stored += EACH;
      yield toLines(fleet.points(EACH));
    }
  }
  const db = new pg.Client(api.server.databaseUrl);
  async function printRows(): Promise<void> {
    const stepMs = (MINUTES * MINUTE) / ROWS;
    for (let row = 1, before = stored; row <= ROWS; row++) {
      await sleep(start + row * stepMs - performance.now());
      const rate = (stored - before) / stepMs;
      before = stored;
      const cells = {
        Minute: ((row * stepMs) / MINUTE).toFixed(1),
        'k a second': whole(rate),
        ...(await sample(api, db, stored)),
      };
      if (row === 1)
        for (const head of [Object.keys(cells), Object.keys(cells).fill('---')]) printRow(head);
      printRow(Object.values(cells));
    }
  }

  await db.connect();
  try {
    await Promise.all([write(paced()), printRows()]);
    await digested(api);
    const { rows } = await db.query<{ sum: string }>(
      'SELECT sum(count) FROM blocks WHERE died IS NULL',
    );
    strictEqual(Number(rows[0].sum), stored);
  } finally {
    await db.end();
  }
  console.log(`\nAll ${whole(stored)} readings are in blocks. ${peakMemory(api.server)}`);
}
