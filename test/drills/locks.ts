// A lock in Postgres stops a service at an exact point, with no hook in its code.
import { withPostgres } from '../../apps/cli/src/up/probes.js';
import { type Api, until } from '../support/api.js';

const WAITING = `SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))`;

/** Holds the locks that `sql` takes, for as long as `work` runs. `caught` waits for victims. */
export function holding<T>(
  { server }: Api,
  sql: string,
  work: (caught: (count?: number) => Promise<unknown>) => Promise<T>,
): Promise<T> {
  return withPostgres(server.databaseUrl, async (holder) => {
    await holder.query(`BEGIN; ${sql}`);
    return work((count = 1) =>
      until(
        `${count} to wait for the lock`,
        async () => (await holder.query(WAITING)).rowCount! >= count,
      ),
    );
  });
}
