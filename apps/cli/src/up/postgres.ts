import { chownSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readIfPresent } from '../data-dir.js';
import { Child } from './child.js';
import { requirePostgres } from './install.js';
import { freePort, LOOPBACK } from './ports.js';
import { withPostgres } from './probes.js';
import { newSecret, writePrivate } from './secrets.js';
import { createServerHome, routeTo, type ServerHome } from './server-home.js';
import { type Server, serverEnvironment, type ServerOptions, waitUntilServing } from './server.js';

interface Login {
  port: number;
  password: string;
}

type Run = (program: string, args: (home: string) => string[]) => Child;

const USER = 'stillwell';
const DATABASE = 'stillwell';

/** These go in postgresql.conf, so that ALTER SYSTEM can override them. */
const TUNING = `
max_connections = 200
shared_buffers = 256MB
work_mem = 16MB
wal_buffers = 4MB
max_logical_replication_workers = 0
max_wal_size = 4GB
checkpoint_timeout = 15min
random_page_cost = 1.1
jit = off
timezone = 'UTC'
log_timezone = 'UTC'
log_checkpoints = off
log_parameter_max_length = 0
`;

/** These go on the command line, where nothing overrides them. */
const GUARANTEES = [
  `--listen_addresses=${LOOPBACK}`,
  '--unix_socket_directories=',
  '--fsync=on',
  '--synchronous_commit=on',
];

const PREDECESSOR_WAIT_MS = 60_000;

export const loginFile = (data: string) => join(data, 'postgres.json');
const clusterIn = (data: string) => join(data, 'postgres', 'cluster');

/** The major version of Postgres that wrote the data directory, if any has. */
export function clusterVersion(data: string): number | undefined {
  return Number(readIfPresent(join(clusterIn(data), 'PG_VERSION'))) || undefined;
}

/** Finds Postgres and creates the cluster if it is new. The caller must own the data directory. */
export async function preparePostgres(options: ServerOptions): Promise<Server> {
  const cluster = clusterIn(options.data);
  const file = loginFile(options.data);
  const major = clusterVersion(options.data);
  if (major && !existsSync(file)) {
    throw new Error(`${file} is missing. It holds the password of the database beside it.`);
  }

  const programs = await requirePostgres(major, options.notify);
  const home = createServerHome(join(options.data, 'postgres'), 'postgres');
  const route = routeTo(home);
  const run: Run = (program, args) =>
    new Child({
      name: program,
      command: join(programs, program),
      args: args(route.path),
      options: { ...home.account, cwd: '/', env: serverEnvironment() },
      channel: route.channel,
      onLine: options.onLine,
      // SIGTERM would wait for clients to leave, and SIGKILL would strand the backends.
      stopSignal: 'SIGINT',
      killSignal: 'SIGQUIT',
    });

  const saved: Login = major
    ? (JSON.parse(readFileSync(file, 'utf8')) as Login)
    : { port: 0, password: newSecret() };
  if (major) await endPredecessor(cluster, saved, options.signal);
  const login = { ...saved, port: await freePort(saved.port) };
  writePrivate(file, `${JSON.stringify(login)}\n`);
  if (!major) await createCluster(home, login.password, run);

  return { url: urlOf(login, DATABASE), start: () => start(login, run, options.signal) };
}

function urlOf({ port, password }: Login, database: string): string {
  return `postgres://${USER}:${password}@${LOOPBACK}:${port}/${database}`;
}

/** Builds the cluster under another name, so that an interrupted first start leaves none. */
async function createCluster(home: ServerHome, password: string, run: Run): Promise<void> {
  const draft = join(home.path, 'draft');
  const passwordFile = join(home.path, 'password');
  rmSync(draft, { recursive: true, force: true });
  writePrivate(passwordFile, password);
  if (home.account) chownSync(passwordFile, home.account.uid, home.account.gid);

  const initdb = run('initdb', (path) => [
    `--pgdata=${path}/draft`,
    `--pwfile=${path}/password`,
    `--username=${USER}`,
    '--auth=scram-sha-256',
    '--encoding=UTF8',
    '--locale=C',
  ]);
  const ending = await initdb.ended;
  rmSync(passwordFile);
  if (!initdb.succeeded) throw new Error(`${ending}: ${initdb.output.stderr.join(' ')}`);

  const settings = join(draft, 'postgresql.conf');
  writePrivate(settings, readFileSync(settings, 'utf8') + TUNING);
  if (home.account) chownSync(settings, home.account.uid, home.account.gid);
  renameSync(draft, join(home.path, 'cluster'));
}

/** Whether the server that answers works in this very directory, by whichever path it reaches it. */
async function serves(cluster: string, login: Login): Promise<boolean> {
  const name = `probe-${process.pid}`;
  writeFileSync(join(cluster, name), '');
  try {
    const { rowCount } = await withPostgres(urlOf(login, 'postgres'), (client) =>
      client.query("SELECT FROM pg_ls_dir('.') file WHERE file = $1", [name]),
    );
    return rowCount === 1;
  } finally {
    rmSync(join(cluster, name));
  }
}

/** After kill -9 of a supervisor its Postgres may still be stopping, or may not have been told to. */
async function endPredecessor(cluster: string, login: Login, signal?: AbortSignal): Promise<void> {
  const pidFile = join(cluster, 'postmaster.pid');
  const pid = Number.parseInt(readIfPresent(pidFile) ?? '');
  if (!(pid > 0)) return;

  try {
    // Only a server that knows our password proves that the pid has not been reused.
    // In a copy of a running server's directory, the pid is the original's.
    if (!(await serves(cluster, login))) return rmSync(pidFile);
    process.kill(pid, 'SIGINT');
  } catch (error) {
    const isStopping = error instanceof Error && 'code' in error && error.code === '57P03';
    if (!isStopping) return;
  }
  const deadline = Date.now() + PREDECESSOR_WAIT_MS;
  while (existsSync(pidFile) && Date.now() < deadline) await sleep(50, undefined, { signal });
}

async function start(login: Login, run: Run, signal?: AbortSignal): Promise<Child> {
  const deadline = Date.now() + PREDECESSOR_WAIT_MS;
  for (;;) {
    const postgres = run('postgres', (path) => [
      '-D',
      `${path}/cluster`,
      `--port=${login.port}`,
      ...GUARANTEES,
    ]);
    if (await waitUntilServing(postgres, () => ensureDatabase(login), signal)) return postgres;

    const reason = postgres.output.stderr
      .filter((line) => /FATAL|PANIC|could not|error/.test(line))
      .map((line) => line.replace(/^.*?[A-Z]+: {2}/, ''))
      .join('; ');
    // The backends of a killed server take a moment to notice.
    const isHeld = /lock file .* already exists|still in use/.test(reason);
    if (!isHeld || Date.now() > deadline) throw new Error(`${await postgres.ended}: ${reason}`);
    await sleep(250, undefined, { signal });
  }
}

function ensureDatabase(login: Login): Promise<void> {
  return withPostgres(urlOf(login, 'postgres'), async (client) => {
    const found = await client.query('SELECT FROM pg_database WHERE datname = $1', [DATABASE]);
    if (!found.rowCount) await client.query(`CREATE DATABASE ${DATABASE}`);
  });
}
