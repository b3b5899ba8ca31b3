// One installation is backed up, examined, lost and brought back, in this order.
import { spawnSync } from 'node:child_process';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { Database } from '#storage';
import { FORMAT_VERSION } from '#storage/light';
import { withPostgres, withRedis } from '../apps/cli/src/up/probes.js';
import { findPostgres } from '../apps/cli/src/up/programs.js';
import { Api } from './support/api.js';
import { runCli } from './support/cli.js';
import { startReceiver } from './support/receivers.js';
import { endSampleEvent, storeSample } from './support/sample.js';
import { createDatabase } from './support/servers.js';
import { startStillwell } from './support/stillwell.js';

const home = mkdtempSync(join(tmpdir(), 'stillwell-test-'));
const env = { STILLWELL_WEBHOOK_ALLOW: '127.0.0.1', STILLWELL_AUTO_RANK: 'false' };
let api: Api;
let hook: Awaited<ReturnType<typeof startReceiver>>;
let before: unknown[];

const cli = (line: string, settings = {}) => runCli(line.split(' '), settings, home);
const refusal = (text: string) => ({ code: 1, stderr: expect.stringContaining(text) });
const sql = async (url: string, text: string) =>
  (await withPostgres(url, (client) => client.query(text))).rows;

function everything(): Promise<unknown[]> {
  const metrics = ['level', 'température', 'turbidity'].map((name) => `readings?metric=${name}`);
  const others = [
    'rules',
    'subscriptions',
    'alerts',
    'alerts/1/timeline',
    'accounts',
    'runs/1/rows',
  ];
  return Promise.all([...metrics, ...others].map((path) => api.get(path)));
}

async function databaseWith(statement: string): Promise<string> {
  const { url, drop } = await createDatabase();
  onTestFinished(drop);
  await (await Database.open(url)).close();
  await sql(url, statement);
  return url;
}

const NEWER =
  "INSERT INTO migrations (timestamp, name) VALUES (2000000000000, 'LATER_2000000000000')";

beforeAll(async () => {
  hook = await startReceiver();
  api = new Api(await startStillwell({ data: join(home, 'old'), env }));
  await storeSample(api, { type: 'webhook', url: hook.url });
  before = await everything();
});

afterAll(async () => {
  await api?.server.stop();
  hook.close();
  rmSync(home, { recursive: true });
});

describe('stillwell doctor', () => {
  const troubles = (stdout: string) =>
    JSON.parse(stdout)
      .findings.filter(({ level, text }) => level !== 'ok' && !text.includes('GB free'))
      .map(({ level, text, fix }) => `${level}: ${text}. ${fix}`);

  it('finds nothing wrong with a sound installation', async () => {
    const { code, stdout } = await cli('doctor --data old --json');
    expect([code, troubles(stdout)]).toEqual([0, []]);
  });

  it('names each fault with its fix, and no password', async () => {
    const { redisUrl, data } = api.server;
    const setPolicy = (policy: string) =>
      withRedis(redisUrl, (redis) => redis.config('SET', 'maxmemory-policy', policy));
    await setPolicy('allkeys-lru');
    onTestFinished(() => setPolicy('noeviction'));
    chmodSync(join(data, 'token'), 0o644);
    const DATABASE_URL = await databaseWith(NEWER);
    const name = new URL(DATABASE_URL).pathname.slice(1);
    await sql(DATABASE_URL, `ALTER DATABASE ${name} SET default_transaction_read_only = on`);

    const { code, stdout } = await cli('doctor --data old --json', {
      DATABASE_URL,
      STILLWELL_SMTP_URL: 'mail',
      STILLWELL_PROT: '80',
      STILLWELL_TOKEN: 'stale',
    });

    expect(code).toBe(1);
    expect(troubles(stdout)).toEqual(
      [
        /^problem: STILLWELL_SMTP_URL: must be an smtp/,
        /^warning: STILLWELL_PROT is not a setting/,
        /^problem: .*token holds a secret.*chmod 600/,
        /^problem: the format is version .* Upgrade/,
        /^problem: it is read-only/,
        /^problem: maxmemory-policy is allkeys-lru.*noeviction/,
        /^problem: .*Use a token that may read/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
    for (const url of [DATABASE_URL, redisUrl]) expect(stdout).not.toContain(new URL(url).password);
  });

  it('says what would stop a first start, and creates nothing', async () => {
    const { stdout } = await cli('doctor --data unborn', {
      STILLWELL_PORT: new URL(api.server.url).port,
      REDIS_URL: Object.assign(new URL(api.server.redisUrl), { password: 'wrong' }).href,
    });
    expect(stdout).toMatch(/problem +Redis +WRONGPASS.*\n +Fix: Correct the password/);
    expect(stdout).toMatch(/problem +Port +Port \d+ is already in use/);
    expect(readdirSync(home)).toEqual(['old']);
  });
});

describe('stillwell backup and restore', () => {
  it('backs a running server up to a private file, and never over another', async () => {
    expect(await cli('backup live.backup --data old')).toMatchObject({ code: 0, stderr: '' });
    expect(statSync(join(home, 'live.backup')).mode & 0o777).toBe(0o600);
    expect(await cli('backup live.backup --data old')).toMatchObject(refusal('--overwrite'));
    expect(await cli('backup other.backup --data typo')).toMatchObject(refusal('no database'));
    expect(readdirSync(home)).toEqual(['live.backup', 'old']);
  });

  it('leaves a server running when a copy of its directory is used', async () => {
    const postgres = api.server.pid('postgres');
    spawnSync('cp', ['-a', 'old', 'copy'], { cwd: home });
    // A copy made under load need not open, but trying must leave the original be.
    await cli('backup copy.backup --data copy');
    expect(api.server.pid('postgres')).toBe(postgres);
    expect(await everything()).toEqual(before);
  });

  it('restores neither under a running server nor, unasked, over data', async () => {
    expect(await cli('restore live.backup --data old --overwrite')).toMatchObject(
      refusal('Stop it first'),
    );
    await api.server.stop();
    expect(await cli('restore live.backup --data old')).toMatchObject(refusal('--overwrite'));
  });

  it("leaves another program's database alone, even when asked", async () => {
    const { url, drop } = await createDatabase();
    onTestFinished(drop);
    await sql(url, 'CREATE TABLE migrations AS SELECT 1 AS id');
    expect(
      await cli('restore live.backup --data new --overwrite', { DATABASE_URL: url }),
    ).toMatchObject(refusal("another program's tables"));
  });

  it('replaces data only with a whole backup of its own kind', async () => {
    const DATABASE_URL = await databaseWith("INSERT INTO mappings VALUES ('kept', '{}')");
    const whole = readFileSync(join(home, 'live.backup'));
    writeFileSync(join(home, 'cut.backup'), whole.subarray(0, whole.length - 3000));
    await cli('backup newer.backup', { DATABASE_URL: await databaseWith(NEWER) });
    // A large object puts a COMMIT in the middle of the archive.
    const foreign = await databaseWith('DROP TABLE write_log CASCADE; SELECT lo_create(0)');
    const dump = spawnSync(join(findPostgres()!, 'pg_dump'), ['-Fc', foreign]);
    writeFileSync(join(home, 'foreign.backup'), dump.stdout);
    // Still valid SQL, which the archive's own checksums do not cover.
    const altered = whole.toString('latin1').replace('count < 4096', 'count < 4097');
    writeFileSync(join(home, 'altered.backup'), altered, 'latin1');
    const notes = join(home, 'project', 'redis');
    mkdirSync(notes, { recursive: true });
    const restore = (name: string) =>
      cli(`restore ${name}.backup --overwrite`, { DATABASE_URL, STILLWELL_DATA: 'project' });

    expect(
      await cli('restore live.backup --data trial --overwrite', { DATABASE_URL }),
    ).toMatchObject(refusal('Unset DATABASE_URL'));
    expect(await restore('altered')).toMatchObject(refusal('its checksum does not match'));
    expect(await restore('cut')).toMatchObject(refusal('damaged'));
    expect(await restore('newer')).toMatchObject(refusal('a newer Stillwell'));
    expect(await restore('foreign')).toMatchObject(refusal('Nothing was changed'));
    expect(await sql(DATABASE_URL, 'SELECT name FROM mappings')).toEqual([{ name: 'kept' }]);

    expect(await restore('live')).toMatchObject({ code: 0 });
    expect(await sql(DATABASE_URL, 'SELECT name FROM mappings')).toEqual([]);
    expect(await sql(DATABASE_URL, 'SELECT name FROM accounts')).toEqual([{ name: 'Ada' }]);
    expect(existsSync(notes)).toBe(true);
    const plain = spawnSync(join(findPostgres()!, 'pg_restore'), ['-f', '/dev/null'], {
      input: whole,
    });
    expect(plain.status).toBe(0);
  });

  it('gives back what a stopped server held, and ends its open alert without repeating it', async () => {
    expect(await cli('backup cold.backup --data old')).toMatchObject({ code: 0 });
    rmSync(join(home, 'old'), { recursive: true });
    expect(await cli('restore cold.backup --data new')).toMatchObject({ code: 0, stderr: '' });
    api = new Api(await startStillwell({ data: join(home, 'new'), env }));

    expect(await everything()).toEqual(before);

    expect(await endSampleEvent(api)).toMatchObject({ state: 'resolved' });
    const heard = hook.requests.flatMap(({ raw }) => JSON.parse(raw).alerts);
    expect(heard).toMatchObject([
      { status: 'firing' },
      { status: 'resolved', fingerprint: heard[0].fingerprint },
    ]);
  });
});

it('refuses a database in a newer format, and changes nothing in it', async () => {
  // A step that this version would otherwise run again.
  const url = await databaseWith(`${NEWER}; UPDATE migrations SET name = 'RENAMED' WHERE id = 1`);
  await expect(Database.open(url)).rejects.toThrow(`knows only up to ${FORMAT_VERSION}`);
  expect(await sql(url, 'SELECT FROM migrations')).toHaveLength(FORMAT_VERSION + 1);
});
