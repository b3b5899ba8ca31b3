// `npm run fixture` adds a format's backup. One that has been released is never made again.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { FORMAT_VERSION } from '#storage/light';
import { Api } from './support/api.js';
import { runCli } from './support/cli.js';
import { FIXTURES, SAMPLE_SERIES, endSampleEvent } from './support/sample.js';
import { createDatabase } from './support/servers.js';
import { startStillwell } from './support/stillwell.js';
import { scratchDir } from './support/scratch.js';

const backups = readdirSync(FIXTURES).filter((name) => name.endsWith('.backup'));

it('keeps a fixture of the present format', () => {
  expect(backups).toContain(`format-${FORMAT_VERSION}.backup`);
});

it.for(backups)('opens %s, and carries on from it', async (name) => {
  const database = await createDatabase();
  onTestFinished(database.drop);
  const [data, env] = [scratchDir(), { DATABASE_URL: database.url }];
  const restored = await runCli(['restore', join(FIXTURES, name), '--data', data], env);
  expect(restored).toMatchObject({ code: 0, stderr: '' });
  const api = new Api(await startStillwell({ data, env }));
  onTestFinished(api.server.stop);

  for (const { metric, t, v } of SAMPLE_SERIES)
    expect(await api.readings(metric)).toEqual({ t, v });
  const inSql = await api.sql("SELECT value FROM readings WHERE metric = 'level' ORDER BY time");
  expect(inSql.map(({ value }) => value)).toEqual(SAMPLE_SERIES[0].v);
  expect((await api.get('rules')).rules).toMatchObject([{ name: 'Turbid', when: { above: 25 } }]);
  expect((await api.get('subscriptions')).subscriptions).toMatchObject([
    { channel: { type: 'stream' } },
  ]);
  expect((await api.get('accounts')).accounts).toMatchObject([{ name: 'Ada', role: 'operator' }]);
  expect(await api.rows({ kind: 'rank', select: { metric: 'level' }, top: 3 })).toHaveLength(3);
  expect(await endSampleEvent(api)).toMatchObject({ verdict: 'event', state: 'resolved' });
});
