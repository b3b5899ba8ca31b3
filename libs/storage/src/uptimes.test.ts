import { expect, it, onTestFinished } from 'vitest';
import { createDatabase } from '../../../test/support/servers.js';
import { readHead } from './alerts/watches.js';
import { Database } from './database.js';
import { beat } from './status.js';

it('knows when no process took writes, though their runs overlap', async () => {
  const { url, drop } = await createDatabase();
  const db = await Database.open(url);
  onTestFinished(() => db.close().then(drop));
  await db.query('INSERT INTO uptimes VALUES (10, 50), (20, 30), (40, 60), (70, 80)');
  expect(await readHead(db)).toMatchObject({ upSinceMs: null });

  await beat(db, crypto.randomUUID(), 'ingest-api');
  const { upSinceMs, outages } = await readHead(db);
  expect(outages).toEqual([
    { from: 60, to: 70 },
    { from: 80, to: upSinceMs },
  ]);
  expect(await db.query('SELECT FROM uptimes WHERE since = $1', [upSinceMs])).toHaveLength(1);
});
