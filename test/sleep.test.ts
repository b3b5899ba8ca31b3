// The real evaluator on a made-up clock, with every watch awake and with all that can be asleep.
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { MINUTE, ruleRequestSchema } from '#domain';
import { balanceLeases, readHead } from '#storage';
import { PartitionEvaluator } from '../apps/alerts/src/evaluation/partition.js';
import { loadRulebook } from '../apps/alerts/src/evaluation/rulebook.js';
import { noisy, repeat } from '../libs/alerting/rig.js';
import { column, tame } from '../libs/alerting/timelines.js';
import { type Point, openStore } from './support/store.js';

const START = Date.UTC(2024, 5, 1);
/** No more than any watch that wakes is given as history. */
const STEPS = 100;
const STATIONS = 40;
const OWNER = crypto.randomUUID();

/** Our own clock, and every series in one partition. */
const RIGGING = [
  'CREATE TABLE clock AS SELECT 1::int8 AS ms',
  `CREATE OR REPLACE FUNCTION now_ms() RETURNS int8 LANGUAGE sql AS 'SELECT ms FROM clock'`,
  `CREATE FUNCTION gather() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.partition := 0; RETURN NEW; END'`,
  'CREATE TRIGGER gather BEFORE INSERT ON series FOR EACH ROW EXECUTE FUNCTION gather()',
];

const RULES = [
  { select: { metric: 'turbidity' }, when: { above: 25 } },
  { select: { metric: 'turbidity' }, when: { above: 100 }, preset: 'river' },
  { select: { metric: 'level' }, when: { outside: [2, 300] }, sensor: { range: { max: 400 } } },
  { select: { metric: 'temperature' }, when: { above: 1000 } },
  { select: { metric: 'level' }, when: { above: 200 }, for: '2m' },
  { select: { metric: 'level' }, when: { rises: { by: 200, within: '5m' } } },
  { select: {}, when: { silent: true } },
];

const values = fc.oneof(
  { arbitrary: tame, weight: 12 },
  { arbitrary: fc.constant(-9999), weight: 1 },
);
const trouble = fc.oneof(
  column(values, [12, 20, 45]),
  fc.integer({ min: 30, max: 80 }).map((count) => noisy(count, 10)),
  fc.integer({ min: 30, max: 80 }).map((count) => [...noisy(count, 10), ...repeat(8, [4, 18])]),
);
const series = fc.array(trouble, { minLength: 2, maxLength: 5 }).map((parts) => parts.flat());
const station = fc.record({
  columns: fc.record({ turbidity: series, level: series, temperature: series }),
  uploadsEvery: fc.constantFrom(1, 1, 1, 4),
});

type Station = typeof station extends fc.Arbitrary<infer One> ? One : never;

function uploadsAt(stations: Station[], step: number): Point[] {
  return stations.flatMap(({ columns, uploadsEvery }, s) =>
    (step + 1) % uploadsEvery > 0
      ? []
      : Object.entries(columns).flatMap(([metric, all]) =>
          Array.from({ length: uploadsEvery }, (_, i) => step - i)
            .filter((at) => Number.isFinite(all[at]))
            .map((at): Point => [metric, { station: `s${s}` }, START + at * MINUTE, all[at]]),
        ),
  );
}

/** With little `room`, it also crashes now and then. */
async function alertsOf(stations: Station[], room: number) {
  const { db, write } = await openStore();
  for (const statement of RIGGING) await db.query(statement);
  for (const [i, rule] of RULES.entries())
    await db.query('INSERT INTO rules (body) VALUES ($1)', [
      ruleRequestSchema.parse({ name: `r${i}`, ...rule }),
    ]);
  const rulebook = await loadRulebook(db, 1);
  const start = async () => {
    const leases = await balanceLeases(db, OWNER, 1);
    return new PartitionEvaluator(
      db,
      leases.find(({ partition }) => partition === 0)!,
      room,
    );
  };
  let evaluator = await start();
  let sleepers = 0;
  for (let step = 0; step < STEPS; step++) {
    const nowMs = START + step * MINUTE;
    await db.query('UPDATE clock SET ms = $1', [nowMs]);
    await write(uploadsAt(stations, step));
    if (room < Infinity && step % 23 === 0) evaluator = await start();
    const head = { ...(await readHead(db)), upSinceMs: START };
    while (await evaluator.advance(head, rulebook));
    if (room === Infinity || step % 5 > 0) continue;
    evaluator.lull(Infinity);
    await evaluator.commit(true);
    sleepers = Math.max(sleepers, (await db.query('SELECT FROM watches WHERE is_asleep')).length);
  }
  const rows = await db.query<{ body }>(
    'SELECT body FROM alerts ORDER BY rule_id, source, body ->> $1, started_at, fault',
    ['metric'],
  );
  // A narrow watch does not list the siblings that kept still.
  const isTelling = (reason: string) => !/did not move enough|had not reported/.test(reason);
  const alerts = rows.map(({ body }) => ({ ...body, reasons: body.reasons.filter(isTelling) }));
  return { alerts, sleepers };
}

const lineOf = (alert: object) => JSON.stringify(alert).replaceAll('"', '');

it('reaches the same verdicts at the same times whether or not watches sleep', async () => {
  const stations = fc.sample(station, STATIONS);
  const [awake, asleep] = await Promise.all([
    alertsOf(stations, Infinity),
    alertsOf(stations, 700),
  ]);

  expect(asleep.alerts.map(lineOf)).toEqual(awake.alerts.map(lineOf));
  expect(asleep.sleepers).toBeGreaterThan(10);
  expect(awake.alerts.map(({ check, verdict }) => check ?? verdict)).toEqual(
    expect.arrayContaining(['event', 'glitch', 'flat-line', 'erratic']),
  );
}, 120_000);
