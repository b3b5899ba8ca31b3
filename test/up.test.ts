import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { SERVICES } from '#domain/light';
import { type ProcessName, readServerRecord } from '../apps/cli/src/data-dir.js';
import { freePort } from '../apps/cli/src/up/ports.js';
import { pingPostgres, pingRedis } from '../apps/cli/src/up/probes.js';
import { createDatabase } from './support/servers.js';
import { BIN, cleanEnvironment, startStillwell, type Stillwell } from './support/stillwell.js';

const PATIENCE = { timeout: 30_000, interval: 100 };

const pidsIn = (data: string) => Object.values(readServerRecord(data)?.pids ?? {});

/** An orphan that nobody has reaped yet does not count. */
function isRunning(pid: number): boolean {
  const { stdout } = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' });
  return /^[^Z]/.test(stdout.trim());
}

function request({ url, token }: Stillwell, path: string, init?: RequestInit): Promise<Response> {
  return fetch(url + path, { ...init, headers: { authorization: `Bearer ${token}` } });
}

async function storedValues(server: Stillwell): Promise<unknown> {
  const response = await request(server, '/api/v1/readings?metric=level');
  const { series } = (await response.json()) as { series: { v: number[] }[] };
  return series.flatMap(({ v }) => v);
}

// One data directory lives through these tests, in order, as a start takes several seconds.
describe('stillwell up', () => {
  // Under root, Postgres's user cannot enter the parent. The path is too long for a socket.
  const parent = mkdtempSync(join(tmpdir(), 'stillwell-test-'));
  const data = join(parent, `river data ${'x'.repeat(100)}`);
  let server: Stillwell;

  beforeAll(async () => {
    server = await startStillwell({ data });
    const written = await request(server, '/write', { method: 'POST', body: 'level value=1.5' });
    if (written.status !== 204) throw new Error(await written.text());
  });

  afterAll(async () => {
    await server?.stop();
    rmSync(parent, { recursive: true });
  });

  it('runs each service and server as a process of its own', () => {
    expect(new Set(pidsIn(data).filter(isRunning)).size).toBe(7);
  });

  it('keeps secrets in private files, off command lines and out of the log', () => {
    const files = ['token', 'server.json', 'postgres.json', 'stillwell.log'];
    const modes = [parent, ...files.map((file) => join(data, file))].map(
      (path) => statSync(path).mode & 0o777,
    );
    expect(modes).toEqual([0o700, 0o600, 0o600, 0o600, 0o600]);

    const commands = spawnSync('ps', ['-ww', '-o', 'args=', '-p', pidsIn(data).join(',')]).stdout;
    const visible = String(commands) + readFileSync(join(data, 'stillwell.log'), 'utf8');
    const passwords = [server.databaseUrl, server.redisUrl].map((url) => new URL(url).password);
    expect(visible).toContain('map-worker');
    expect([server.token, ...passwords].filter((secret) => visible.includes(secret))).toEqual([]);
  });

  it('lets nobody into Postgres or Redis without the password', async () => {
    const wrong = (url: string) => Object.assign(new URL(url), { password: 'wrong' }).href;
    await expect(pingPostgres(wrong(server.databaseUrl))).rejects.toThrow('authentication failed');
    await expect(pingRedis(wrong(server.redisUrl))).rejects.toThrow('WRONGPASS');
  });

  it('refuses a second start on the same data, and leaves the first alone', async () => {
    await expect(startStillwell({ data })).rejects.toThrow(`already running at ${server.url}`);
    expect(pidsIn(data).filter(isRunning)).toHaveLength(7);
  });

  it('refuses a port that another Stillwell answers on', async () => {
    const { port } = new URL(server.url);
    await expect(startStillwell({ env: { STILLWELL_PORT: port } })).rejects.toThrow(
      `code 1: stillwell: Port ${port} is already in use`,
    );
  });

  it('names a server of the user that does not answer', async () => {
    const DATABASE_URL = Object.assign(new URL(server.databaseUrl), { pathname: '/absent' }).href;
    await expect(startStillwell({ env: { DATABASE_URL } })).rejects.toThrow(
      /Cannot use DATABASE_URL \(127.0.0.1:\d+\/absent\): database "absent" does not exist/,
    );
  });

  it('ends with the error of a service that cannot start', async () => {
    const env = {
      DATABASE_URL: server.databaseUrl,
      REDIS_URL: server.redisUrl,
      STILLWELL_SMTP_URL: 'mail',
    };
    await expect(startStillwell({ env })).rejects.toThrow(/could not start: .*STILLWELL_SMTP_URL/);
  });

  it('restarts a service, Postgres and Redis where they were', async () => {
    const names: ProcessName[] = ['ingest-api', 'postgres', 'redis'];
    const killed = names.map(server.pid);
    for (const pid of killed) process.kill(pid, 'SIGKILL');

    await vi.waitFor(async () => {
      expect(names.map(server.pid).filter((pid) => killed.includes(pid))).toEqual([]);
      expect((await fetch(`${server.url}/readyz`)).status).toBe(200);
    }, PATIENCE);
    await pingPostgres(server.databaseUrl);
    await pingRedis(server.redisUrl);
    expect(await storedValues(server)).toEqual([1.5]);
  });

  it('leaves nothing running after kill -9, and starts again at once with its data', async () => {
    const before = server;
    const pids = pidsIn(data);
    process.kill(server.pid('supervisor'), 'SIGKILL');
    await before.stop();

    server = await startStillwell({ data });

    expect(await storedValues(server)).toEqual([1.5]);
    expect(server).toMatchObject({ token: before.token, databaseUrl: before.databaseUrl });
    await vi.waitFor(() => expect(pids.filter(isRunning)).toEqual([]), PATIENCE);
  });

  it('leaves nothing running after SIGTERM', async () => {
    const pids = pidsIn(data);
    await server.stop();
    expect(pids).toHaveLength(7);
    expect(pids.filter(isRunning)).toEqual([]);
    expect(existsSync(join(data, 'server.json'))).toBe(false);
  });

  it.for(['SIGINT', 'SIGHUP'] as const)(
    "uses the user's Postgres and token, repeats neither, and stops on %s",
    async (signal) => {
      const database = await createDatabase();
      onTestFinished(database.drop);
      const token = 'a-token-that-the-user-chose-0123456789';
      const port = await freePort();
      const own = join(parent, signal);
      const up = spawn(process.execPath, [BIN, 'up', '--data', own, '--port', String(port)], {
        env: { ...cleanEnvironment(), DATABASE_URL: database.url, STILLWELL_TOKEN: token },
      });
      onTestFinished(() => void up.kill());
      let output = '';
      for (const stream of [up.stdout, up.stderr]) stream.on('data', (text) => (output += text));
      await vi.waitFor(() => expect(output).toContain('npx stillwell demo'), PATIENCE);

      const { url, pids } = readServerRecord(own)!;
      expect(url).toBe(`http://127.0.0.1:${port}`);
      expect(new Set(Object.keys(pids))).toEqual(new Set([...SERVICES, 'redis', 'supervisor']));
      expect((await request({ ...server, url, token }, '/api/v1/status')).status).toBe(200);
      expect(output).toContain(`Dashboard  ${url}/sign-in#`);
      expect(output).not.toContain(token);
      expect(output).not.toContain(new URL(database.url).password);

      up.kill(signal);
      expect(await once(up, 'close')).toEqual([0, null]);
      expect(Object.values(pids).filter(isRunning)).toEqual([]);
    },
  );
});
