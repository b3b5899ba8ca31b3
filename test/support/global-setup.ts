import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { requireRedis } from '../../apps/cli/src/up/install.js';
import { preparePostgres } from '../../apps/cli/src/up/postgres.js';

/** Starts the one Postgres that all test files share. Each makes its own databases on it. */
export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  const data = await mkdtemp(join(tmpdir(), 'stillwell-test-'));
  const removeData = () => rm(data, { recursive: true, force: true });
  try {
    const server = await preparePostgres({ data, onLine: () => {}, notify: console.error });
    // Otherwise several test files would try to install it at once.
    await requireRedis(console.error);
    const postgres = await server.start();
    project.provide('postgresUrl', server.url);
    return () => postgres.stop().then(removeData);
  } catch (error) {
    await removeData();
    throw error;
  }
}
