// Failures between an event and its message.
import { expect } from 'vitest';
import { until } from '../support/api.js';
import { Site } from '../support/site.js';
import { type Drill, idOf } from './drill.js';
import { noticesIn } from './ledger.js';
import { holding } from './locks.js';
import type { System } from './system.js';

export async function commitLowerIdLast({ api }: System, drill: Drill) {
  // Overruling a held alert announces it from ingest-api, while the evaluator announces others.
  const site = new Site(api, 'overruled');
  await drill.create('rules', site.rule());
  await site.importHistory();
  const messages = await drill.subscribe(undefined, { tags: { site: 'overruled' } });
  await site.report([5.1, 410]);
  const { id } = await site.alert();

  await api.sql(`
    CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql
      AS 'BEGIN PERFORM pg_advisory_xact_lock(8); RETURN NULL; END';
    CREATE TRIGGER hold AFTER INSERT ON outbox FOR EACH ROW
      WHEN (NEW.alert_id = ${id}) EXECUTE FUNCTION hold()`);
  let overruled: Promise<unknown>;
  await holding(api, 'SELECT pg_advisory_xact_lock(8)', async (caught) => {
    overruled = api.post(`alerts/${id}/overrule`, { verdict: 'event' });
    await caught();
    await drill.nextMessage();
    expect(messages).toEqual([]);
  });
  await overruled!;
  await api.sql('DROP FUNCTION hold CASCADE');
  await until('the message', () => messages.length > 0);
  expect([...noticesIn(messages).values()]).toEqual([['firing']]);
}

const hang = () => {};
const throttle = (response) => response.writeHead(429, { 'retry-after': '1' }).end();

export async function killAlertsBeforeRecording({ alerts }: System, drill: Drill) {
  const requests = await drill.misbehave(hang);
  await alerts.kill();
  await alerts.start();
  await drill.recover();
  const [first, second] = await until('the second attempt', () => requests()[1] && requests());
  expect([idOf(second), second.raw]).toEqual([idOf(first), first.raw]);
}

export async function hangThenThrottle(_: System, drill: Drill) {
  const requests = await drill.misbehave(hang, throttle, throttle);
  await drill.recover('for others');
  expect(requests()).toHaveLength(1);

  await until('the receiver to take a message', () => requests().length >= 4);
  expect(new Set(requests().slice(0, 4).map(idOf)).size).toBe(1);
}
