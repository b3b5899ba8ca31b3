// A full disk, as a small tmpfs in the mount namespace that run.sh makes.
import { open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { MINUTE } from '#domain';
import { until } from '../support/api.js';
import { Drill, rankUndisturbed } from './drill.js';
import { IS_ISOLATED, run, scratchDirectory, startSystem } from './system.js';

async function fill(path: string): Promise<void> {
  const file = await open(path, 'a');
  const zeros = Buffer.alloc(2 ** 20);
  try {
    for (;;) await file.write(zeros);
  } catch (error) {
    expect(error).toMatchObject({ code: 'ENOSPC' });
  }
  await file.close();
}

it.runIf(IS_ISOLATED)('the disk fills up', { timeout: 10 * MINUTE }, async ({ annotate }) => {
  const disk = await scratchDirectory();
  await run('mount', '-t', 'tmpfs', '-o', 'size=160m,mode=711', 'drill', disk);
  onTestFinished(() => run('umount', disk).then(() => rm(disk, { recursive: true })));
  const system = await startSystem(disk);
  onTestFinished(system.stop);
  const { api, postgres } = system;
  const ballast = join(disk, 'ballast');
  const undisturbed = await rankUndisturbed(api);

  const figures = await Drill.run({ ...system, undisturbed }, async (drill) => {
    const refusals = async () => {
      const goal = (drill.ledger.answers.get(503) ?? 0) + 20;
      await until('refusals', () => drill.ledger.answers.get(503)! >= goal);
    };
    // At first only the tables cannot grow.
    await drill.startRun();
    await fill(ballast);
    await refusals();
    await until('/readyz to name the cause', async () =>
      (await api.send('GET', '/readyz')).body.detail.includes('disk is full'),
    );
    expect((await api.get('readings?metric=level')).series).toHaveLength(6);
    await rm(ballast);
    await drill.recover('tables');
    await until('readiness', () => api.get('/readyz'));

    // Once its write-ahead log cannot grow either, Postgres stops.
    await fill(ballast);
    await until('Postgres to stop', async () => {
      await api
        .sql(`SELECT pg_logical_emit_message(false, 'filler', repeat('x', 4000000))`)
        .catch(() => {});
      return postgres.crashes.length > 0;
    });
    await refusals();
    await rm(ballast);
    await drill.recover('write-ahead log');
  });
  await annotate(figures);
});
