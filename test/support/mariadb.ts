import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { type Connection, createConnection } from 'mysql2/promise';
import { freePort } from '../../apps/cli/src/up/ports.js';
import { findPeer } from './peers.js';

export const hasMariadb = () => !!findPeer('mariadbd') && !!findPeer('mariadb-install-db');

export interface Mariadb {
  /** Of the database `old`, for a user who may only read. It has `${PASSWORD}` in it. */
  url: string;
  password: string;
  sql(this: void, statements: string): Promise<unknown>;
  stop(this: void): Promise<void>;
}

/** A private server on loopback. */
export async function startMariadb(): Promise<Mariadb> {
  const dir = await mkdtemp(join(tmpdir(), 'stillwell-mariadb-'));
  const socketPath = join(dir, 'socket');
  const port = await freePort();
  const common = [
    '--no-defaults',
    `--user=${userInfo().username}`,
    `--datadir=${join(dir, 'data')}`,
  ];
  await promisify(execFile)(findPeer('mariadb-install-db')!, [
    ...common,
    '--auth-root-authentication-method=normal',
    '--skip-test-db',
  ]);
  // A zone other than UTC shows up any reliance on the server's.
  const own = [
    `--socket=${socketPath}`,
    `--port=${port}`,
    '--bind-address=127.0.0.1',
    '--default-time-zone=-05:00',
  ];
  const server = spawn(findPeer('mariadbd')!, [...common, ...own], { stdio: 'ignore' });
  const closed = once(server, 'close');
  const kill = () => server.kill('SIGKILL');
  process.once('exit', kill);

  let root: Connection | undefined;
  while (!root) {
    if (server.exitCode !== null) throw new Error(`mariadbd exited with code ${server.exitCode}`);
    root = await createConnection({ socketPath, user: 'root', multipleStatements: true }).catch(
      () => sleep(50, undefined),
    );
  }
  const connection = root;
  const password = 'p@ss/w#rd';
  await connection.query(
    `CREATE DATABASE old; USE old; CREATE USER reader@'127.0.0.1' IDENTIFIED BY ?; GRANT SELECT ON old.* TO reader@'127.0.0.1'`,
    [password],
  );
  return {
    url: `mysql://reader:\${PASSWORD}@127.0.0.1:${port}/old`,
    password,
    sql: (statements) => connection.query(statements),
    async stop() {
      process.off('exit', kill);
      connection.destroy();
      kill();
      await closed;
      await rm(dir, { recursive: true, force: true });
    },
  };
}
