import { expect, it } from 'vitest';
import { DAY } from '#domain';
import { openStore } from '../../../test/support/store.js';
import { forgetHistory } from './history.js';

it('forgets old runs and messages, but nothing recent or unfinished, and no alert', async () => {
  const { db } = await openStore();
  const [old, recent] = [Date.now() - 31 * DAY, Date.now() - 29 * DAY];
  await db.orm.query(`
    INSERT INTO runs (request, generations, stages, created_at, finished_at)
      SELECT '{}', '{}', 1, ${old}, unnest(ARRAY[${recent}, NULL] || array_fill(${old}, ARRAY[250]));
    INSERT INTO run_rows SELECT id, 0, '' FROM runs;

    INSERT INTO subscriptions (settings, channel, secret, shape, keys) VALUES ('{}', '{}', '', '', '{}');
    INSERT INTO deliveries (subscription_id, topic, body, lane, state, trying_since)
      SELECT 1, 't', '{}', 'web', * FROM (VALUES
        ('sent', ${recent}), ('pending', ${old}), ('sent', ${old}), ('failed', ${old})) d;
    INSERT INTO attempts (delivery_id, attempt) SELECT id, 1 FROM deliveries;

    INSERT INTO alerts (kind, source, started_at, body)
      SELECT 'warning', '', ${old}, jsonb_build_object('state', unnest('{resolved,firing,resolved,resolved}'::text[]));
    INSERT INTO recipients (alert_id, subscription_id, verdict, topic, is_done)
      SELECT id, 1, 'event', 't', id <> 3 FROM alerts;
    INSERT INTO timeline (alert_id, at, subscription_id, kind, text)
      SELECT id, CASE id WHEN 1 THEN ${recent} ELSE ${old} END, unnest('{1,NULL}'::int4[]), 'message', '' FROM alerts`);

  await forgetHistory(db, 30 * DAY);

  const left = async (column: string, from: string) =>
    (await db.query(`SELECT ${column} AS id FROM ${from} ORDER BY 1`)).map(({ id }) => id);
  expect(await left('id', 'runs')).toEqual([1, 2]);
  expect(await left('run_id', 'run_rows')).toEqual([1, 2]);
  expect(await left('id', 'deliveries')).toEqual([1, 2]);
  expect(await left('delivery_id', 'attempts')).toEqual([1, 2]);
  expect(await left('alert_id', 'recipients')).toEqual([1, 2, 3]);
  expect(await left('alert_id', 'timeline')).toEqual([1, 1, 2, 2, 3, 3, 4]);
  expect(await left('id', 'alerts')).toEqual([1, 2, 3, 4]);
});
