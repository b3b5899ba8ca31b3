// Files, old databases and replays, through the command and a running server.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import writeWorkbook from 'write-excel-file/node';
import { stringify } from 'yaml';
import { withPostgres } from '../apps/cli/src/up/probes.js';
import { Api, until } from './support/api.js';
import { runCli } from './support/cli.js';
import { type Mariadb, hasMariadb, startMariadb } from './support/mariadb.js';
import { createDatabase } from './support/servers.js';
import { BIN, cleanEnvironment, startStillwell } from './support/stillwell.js';

let api: Api;
let files: string;
let maria: Mariadb;

const env = () => ({ STILLWELL_DATA: api.server.data, PASSWORD: maria?.password });
const run = (line: string) => runCli(line.split(' '), env(), files);
const save = (name: string, content: string | Buffer) => writeFile(join(files, name), content);
const stored = async (query: string) => (await api.get(`readings?${query}`)).series;
const at = (time: string) => Date.parse(`${time}Z`);

async function json(line: string) {
  const { code, stdout, stderr } = await run(`${line} --json`);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

beforeAll(async () => {
  const starting = hasMariadb() ? startMariadb().then((started) => (maria = started)) : undefined;
  api = new Api(await startStillwell());
  files = await mkdtemp(join(tmpdir(), 'stillwell-files-'));
  await starting;
});

afterAll(() => Promise.all([api?.server.stop(), maria?.stop(), rm(files, { recursive: true })]));

describe('files', () => {
  it('previews a file, saves its options and imports the next with them', async () => {
    await save('may.csv', 'Zeit;Pegel [m]\n13.05.2024 10:00;1,5\n13.05.2024 11:00;kaputt\n');
    const options = '--timezone Europe/Berlin --tag station=mill --rename Pegel*=level';
    const { stdout } = await run(`import may.csv ${options} --preview --save-mapping mill`);
    expect(stdout).toMatch(
      /Nothing was stored[^]*1 refused.*line 3[^]*level\{station=mill\} +m +1 +2024-05-13T08:00:00Z/,
    );
    expect(await stored('metric=level')).toEqual([]);

    await save('june.gz', gzipSync('Zeit;Pegel [m]\n13.06.2024 10:00;2,5\n'));
    expect(await json('import june.gz --mapping mill')).toMatchObject({ readings: 1 });
    expect(await stored('metric=level')).toEqual([
      { metric: 'level', tags: { station: 'mill' }, t: [at('2024-06-13T08:00')], v: [2.5] },
    ]);
    const feet = await api.send('POST', 'imports?mapping=mill', {
      body: 'Zeit;Pegel [ft]\n13.07.2024 10:00;8\n',
    });
    expect(feet).toMatchObject({
      status: 409,
      body: { detail: expect.stringMatching(/"m".*"ft"/) },
    });

    await api.call('DELETE', 'mappings/mill');
    expect(await api.get('mappings')).toEqual({ mappings: [] });
  });

  it("replaces provisional flags with a later file's", async () => {
    for (const flag of ['P', 'A', 'A'])
      await api.post('imports', `time,flow,flow_cd\n2024-01-01T00:00Z,1,${flag}\n`);
    const [{ flags }] = await stored('metric=flow&flags=true');
    expect(flags).toMatchObject([{ flags: ['A'] }]);
  });

  it('reads a workbook, and refuses another archive', async () => {
    const rows = [
      ['Time (UTC)', 'lux'],
      [{ value: 45322.5, format: 'yyyy-mm-dd hh:mm' }, 7],
    ];
    const workbook = await writeWorkbook(rows as never).toBuffer();
    await api.post('imports', workbook);
    expect(await api.readings('lux')).toEqual({ t: [at('2024-01-31T12:00')], v: [7] });
    expect((await api.send('POST', 'imports', { body: workbook.subarray(0, 300) })).status).toBe(
      415,
    );
  });

  it.each(['csv', 'parquet', 'arff', 'opentsdb'])('imports its own %s export', async (format) => {
    const point = { metric: '=odd, "name"', tags: { copy: 'no', 'a b': 'c=d%' } };
    await api.post(
      '/api/put',
      [-1.5, 1e9].map((timestamp, i) => ({ ...point, timestamp, value: [-9999, 0.1 + 0.2][i] })),
    );
    const headers = { authorization: `Bearer ${api.server.token}` };
    const file = await fetch(`${api.server.url}/api/v1/export?tag=copy=no&format=${format}`, {
      headers,
    });
    await api.post(`imports?tag=copy=${format}`, Buffer.from(await file.arrayBuffer()));
    const [original] = await stored('tag=copy=no');
    expect(await stored(`tag=copy=${format}`)).toEqual([
      { ...original, tags: { ...point.tags, copy: format } },
    ]);
  });
});

describe.skipIf(!hasMariadb())('migrate from MariaDB', () => {
  const lookup = { table: 'sensors', key: 'identity', tags: { room: 'room', floor: 'level' } };
  const saveMapping = (table: string, fields: object = {}) =>
    save(
      `${table}.yaml`,
      stringify({ source: maria.url, lookup, tables: [{ table, metric: table }], ...fields }),
    );
  const create = (table: string, timeType = 'DATETIME') =>
    maria.sql(
      `CREATE TABLE ${table} (id INT PRIMARY KEY, time ${timeType} NULL, value DECIMAL(8, 2), identity INT)`,
    );

  beforeAll(() =>
    maria.sql(`CREATE TABLE sensors (identity INT, room TEXT, level INT);
      INSERT INTO sensors VALUES (1, 'Küche', 0), (2, 'Hall', NULL), (3, 'Hall', NULL)`),
  );

  it('asks for the zone, reports unmapped rows, and later copies only new ones', async () => {
    await create('heat');
    await maria.sql(`INSERT INTO heat VALUES (1, '2023-10-29 02:15', 20.5, 1), (2, '2023-10-29 02:45', 21, 1),
      (3, '2023-10-29 02:45', NULL, 2), (4, '0000-00-00', 1, 2), (5, '2023-03-26 02:30', 1, 2), (6, '2023-10-29', 1, 9)`);
    await saveMapping('heat');
    expect(await run('migrate heat.yaml')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('"timezone"'),
    });

    await saveMapping('heat', { timezone: 'Europe/Berlin' });
    expect(await json('migrate heat.yaml')).toMatchObject({
      copied: 2,
      unmapped: [/NULL/, /0000/, /does not exist/, /identity "9"/].map((cause, i) => ({
        cause: expect.stringMatching(cause),
        firstIds: [`${i + 3}`],
      })),
    });
    // The clocks have gone back since the last run.
    await maria.sql(`INSERT INTO heat VALUES (8, '2023-10-29 02:15', 22, 1)`);
    expect(await json('migrate heat.yaml')).toMatchObject({
      copied: 1,
      total: { sourceRows: 7, stored: 3 },
    });
    expect(await stored('metric=heat')).toEqual([
      {
        metric: 'heat',
        tags: { room: 'Küche', floor: '0' },
        t: ['00:15', '00:45', '01:15'].map((time) => at(`2023-10-29T${time}`)),
        v: [20.5, 21, 22],
      },
    ]);

    await maria.sql(`INSERT INTO heat VALUES (7, '2023-11-01', 5, 1)`);
    expect(await run('migrate heat.yaml')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('The counts differ'),
    });
    await saveMapping('heat', { timezone: 'UTC' });
    expect((await run('migrate heat.yaml')).stderr).toContain('The mapping has changed');
  });

  it('refuses two sensors with the same tags', async () => {
    await create('twins', 'TIMESTAMP');
    await maria.sql(`INSERT INTO twins VALUES (1, '2024-01-01', 1, 2), (2, '2024-01-01', 2, 3)`);
    await saveMapping('twins');
    expect((await run('migrate twins.yaml')).stderr).toMatch(/"2" and "3" would both be stored/);
  });

  it('copies FLOAT values as they were written, and keeps a stored unit', async () => {
    await maria.sql(`CREATE TABLE flow (id BIGINT PRIMARY KEY, time DATETIME(6), value FLOAT, identity INT);
      INSERT INTO flow VALUES (9007199254740992, '1969-12-31 23:59:59.9995', 0.1, 2),
        (9007199254740993, '2024-01-01 00:00:00.123', 12345.67, 2)`);
    await api.post('imports?tag=room=Hall', 'time,flow,unit\n2025-01-01T00:00Z,7,l/s\n');
    const tables = [{ table: 'flow', metric: 'flow', unit: 'cfs' }];
    await saveMapping('flow', { timezone: 'UTC', tables });
    expect((await run('migrate flow.yaml')).stderr).toMatch(/stored in "l\/s".*--overwrite/);
    expect(await json('migrate flow.yaml --overwrite')).toMatchObject({ copied: 2 });
    await maria.sql(`INSERT INTO flow VALUES (9007199254740994, '2024-01-02', -1e-7, 2)`);
    expect(await json('migrate flow.yaml --overwrite')).toMatchObject({ copied: 1 });
    expect(await api.readings('flow')).toMatchObject({
      t: [-1, ...['2024-01-01T00:00:00.123', '2024-01-02T00:00', '2025-01-01T00:00'].map(at)],
      v: [0.1, 12345.67, -1e-7, 7],
    });
  });

  it('resumes after a kill, and notifies nobody', async () => {
    await api.post('rules', { name: 'stale air', select: { metric: 'co2' }, when: { above: 0 } });
    await create('co2', 'TIMESTAMP');
    const start = Math.floor(Date.now() / 1000) - 600_000;
    await maria.sql(
      `INSERT INTO co2 SELECT seq, FROM_UNIXTIME(${start} + seq), seq, 1 FROM seq_1_to_600000`,
    );
    await saveMapping('co2');
    const child = spawn(process.execPath, [BIN, 'migrate', 'co2.yaml'], {
      cwd: files,
      env: { ...cleanEnvironment(), ...env() },
    });
    const closed = once(child, 'close');
    await until(
      'a page',
      async () => (await api.sql(`SELECT FROM copies WHERE name LIKE '%co2' AND rows > 0`)).length,
    );
    child.kill('SIGKILL');
    await closed;

    const { copied, total } = await json('migrate co2.yaml');
    expect(copied).toBeLessThan(600_000);
    expect(total).toMatchObject({
      sourceRows: 600_000,
      rows: 600_000,
      repeated: 0,
      stored: 600_000,
    });
    const { t, v } = (await api.readings('co2'))!;
    expect(t.every((time, i) => time === 1000 * (start + i + 1) && v[i] === i + 1)).toBe(true);
    await api.settle();
    expect((await api.get('alerts')).alerts).toEqual([]);
  });
});

it('migrates from Postgres, and keeps values that were stored in another way', async () => {
  const { url, drop } = await createDatabase();
  await withPostgres(url, (db) =>
    db.query(`CREATE TABLE "Rain" (n int8, at timestamptz, mm float4, gauge text);
      INSERT INTO "Rain" VALUES (9007199254740993, '1969-12-31 19:00:00.25-05', 0.1, 'roof')`),
  );
  const columns = { id: 'n', time: 'at', value: 'mm', identity: 'gauge' };
  await save(
    'rain.yaml',
    stringify({
      source: url,
      tables: [{ table: 'public.Rain', metric: 'rain', unit: 'mm', columns }],
    }),
  );
  await api.post('imports?tag=identity=roof', 'time,rain\n1970-01-01T00:00:00.250Z,7\n');
  expect((await run('migrate rain.yaml')).stderr).toMatch(/from 7 to 0.1.*--overwrite/);
  expect(await json('migrate rain.yaml --overwrite')).toMatchObject({
    copied: 1,
    total: { lastId: '9007199254740993' },
  });
  expect(await stored('metric=rain')).toEqual([
    { metric: 'rain', tags: { identity: 'roof' }, t: [250], v: [0.1] },
  ]);
  await drop();
});

it('replays a range faster, under new tags', async () => {
  await api.post(
    'imports?tag=station=weir',
    `time,wave\n${[0, 1, 2, 3].map((n) => `2020-01-01T00:0${n}Z,${n}`).join('\n')}`,
  );
  expect((await run('replay -m wave --as station=weir')).stderr).toContain('would be mixed');
  const before = Date.now();
  await json('replay -m wave --from 2020-01-01T00:01:00Z --as station=test --speed 600');
  const [{ t, v }] = await stored('tag=station=test');
  expect(v).toEqual([1, 2, 3]);
  expect(t.map((time: number) => time - t[0])).toEqual([0, 100, 200]);
  expect(t[0]).toBeGreaterThanOrEqual(before);
});
