import { expect, it } from 'vitest';
import { ConnectorReports } from './reports.js';

it("loses no count that comes while another connector's is being saved", async () => {
  const saved = { 1: 0, 2: 0 };
  const db = {
    async query(_text, [id, stored]) {
      saved[id] += stored;
      if (id === 1) reports.add(2, { stored: 5 });
    },
  };
  const reports = new ConnectorReports(db, { every() {} });
  reports.add(1, { stored: 1 });
  reports.add(2, { stored: 2 });
  await reports.onApplicationShutdown();
  expect(saved).toEqual({ 1: 1, 2: 7 });
});
