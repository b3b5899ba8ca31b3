import { expect, it, onTestFinished } from 'vitest';
import { createDatabase } from '../../../../test/support/servers.js';
import { Database } from '../database.js';
import { advanceCursor, balanceLeases } from './leases.js';

it("keeps a lease through its owner's commit, and counts it towards the share", async () => {
  const { url, drop } = await createDatabase();
  const db = await Database.open(url);
  onTestFinished(() => db.close().then(drop));
  const owner = crypto.randomUUID();
  const held = await balanceLeases(db, owner, 2);
  expect(held).toHaveLength(4);

  const renewed = await db.transaction(async (tx) => {
    await advanceCursor(tx, held[0], 0);
    return balanceLeases(db, owner, 2);
  });
  expect(renewed).toEqual([...held.slice(1), { ...held[0], isBusy: true }]);
  expect(await balanceLeases(db, crypto.randomUUID(), 2)).toHaveLength(4);
});
