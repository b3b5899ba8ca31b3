import { spawnSync } from 'node:child_process';
import { chownSync, mkdirSync, openSync, statSync } from 'node:fs';

export interface Account {
  uid: number;
  gid: number;
}

/** A server's directory and the account it runs as. */
export interface ServerHome {
  path: string;
  /** Set only under root, as Postgres refuses to run as root and Redis should not. */
  account?: Account;
}

/** Creates the directory. Under root it goes to `user`, or to nobody, and then keeps its owner. */
export function createServerHome(path: string, user: string): ServerHome {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  if (process.getuid?.() !== 0) return { path };

  const { uid, gid } = statSync(path);
  if (uid !== 0) return { path, account: { uid, gid } };

  const account = findAccount(user) ?? findAccount('nobody');
  if (!account) {
    throw new Error(`There is no user ${user} or nobody. Run Stillwell as an ordinary user.`);
  }
  chownSync(path, account.uid, account.gid);
  return { path, account };
}

/**
 * A path by which the account can reach its directory, and the descriptor 3 that the path needs.
 *
 * Postgres insists on absolute paths, and root's directories are often closed to other users.
 * On Linux an inherited descriptor leads straight there, so no permission has to be loosened.
 */
export function routeTo({ path, account }: ServerHome): { path: string; channel?: number } {
  if (!account || canReach(account, path)) return { path };

  const route = { path: '/proc/self/fd/3', channel: openSync(path, 'r') };
  if (canReach(account, route.path, route.channel)) return route;
  throw new Error(
    `Postgres cannot run as root, and user ${account.uid} cannot reach ${path}. ` +
      'Run Stillwell as an ordinary user, or give --data a directory that other users may enter.',
  );
}

function canReach(account: Account, path: string, channel?: number): boolean {
  const { status } = spawnSync('/bin/sh', ['-c', 'test -w "$0/."', path], {
    ...account,
    cwd: '/',
    stdio: ['ignore', 'ignore', 'ignore', channel ?? 'ignore'],
  });
  return status === 0;
}

function findAccount(user: string): Account | undefined {
  const [uid, gid] = ['-u', '-g'].map((flag) =>
    Number.parseInt(spawnSync('id', [flag, user], { encoding: 'utf8' }).stdout),
  );
  return uid > 0 && gid >= 0 ? { uid, gid } : undefined;
}
