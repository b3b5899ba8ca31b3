// Training and classifying through the running product.
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Api } from './support/api.js';
import { runCli } from './support/cli.js';
import { startStillwell } from './support/stillwell.js';

let api: Api;
let dir: string;

beforeAll(async () => {
  api = new Api(await startStillwell());
  dir = await mkdtemp(join(tmpdir(), 'faults-'));
});
afterAll(() => Promise.all([api?.server.stop(), rm(dir, { recursive: true, force: true })]));

const cli = (...args: string[]) =>
  runCli(args, { STILLWELL_URL: api.server.url, STILLWELL_TOKEN: api.server.token }, dir);

it('trains versions of a model on labelled ranges, and classifies with them', async () => {
  const isBusy = (i: number) => i % 100 >= 80;
  const lines = Array.from(
    { length: 600 },
    (_, i) => `load,host=a cpu=${(isBusy(i) ? 80 : 20) + (i % 7)},disk=${i % 5} ${i * 1000}`,
  );
  await api.post('/write?precision=ms', lines.join('\n'));
  const range = (from: number, to: number, label: string) => ({
    tags: { host: 'a' },
    from: from * 1000,
    to: to * 1000,
    label,
  });
  await api.post(
    'labels',
    [0, 100, 200, 300].flatMap((i) => [range(i, i + 80, 'normal'), range(i + 80, i + 100, 'busy')]),
  );

  const classes = await api.rows({
    kind: 'train',
    model: 'hosts',
    select: { tags: { host: 'a' } },
  });
  expect(classes).toMatchObject([
    { label: 'normal', rows: 320 },
    { label: 'busy', rows: 80, f1: 1 },
  ]);
  const rows = await api.rows({ kind: 'classify', model: 'hosts', from: 400_000 });
  expect(rows.map(({ label }) => label)).toEqual(
    Array.from({ length: 200 }, (_, i) => (isBusy(i) ? 'busy' : 'normal')),
  );
  expect(rows[90]).toMatchObject({ tags: { host: 'a' }, t: 490_000, metrics: ['load_cpu'] });

  const trained = await cli('train', '--model', 'hosts', '--method', 'c45');
  expect(trained.stdout).toMatch(/version 2: c45[^]*load_cpu <= 26: normal \(320\)/);
  const shown = await cli(
    'classify',
    '--model',
    'hosts',
    '--model-version',
    '1',
    '--from',
    '500000',
  );
  expect(shown.stdout).toMatch(/20 +busy +load_cpu/);

  await api.call('DELETE', 'models/hosts?version=2');
  expect(await api.get('models/hosts')).toMatchObject({ version: 1, method: 'ensemble' });
  await api.rows({ kind: 'train', model: 'hosts', method: 'naive-bayes' });
  expect((await api.get('models/hosts/versions')).models).toMatchObject([
    { version: 3 },
    { version: 1 },
  ]);
  await api.call('DELETE', 'models/hosts');
  expect((await api.send('GET', 'models/hosts')).status).toBe(404);
  const orphan = await api.post('runs?wait=30s', { kind: 'classify', model: 'hosts' });
  expect(orphan).toMatchObject({ state: 'failed', error: 'There is no model "hosts"' });
});

it("gives each source's states as stretches, worst first", async () => {
  const hosts = {
    calm: () => 10,
    flickering: (i) => (i === 700 ? 90 : 10 + 40 * (i % 2)),
    hot: (i) => (i < 600 ? 10 : 90),
  };
  const lines = Object.entries(hosts).flatMap(([host, load]) =>
    // Each falls silent for a while before its last 100 readings.
    Array.from(
      { length: 1200 },
      (_, i) => `used,host=${host} value=${load(i)} ${i < 1100 ? i : i + 500}`,
    ),
  );
  await api.post('/write?precision=s', lines.join('\n'));
  const request = { kind: 'classify', method: 'bands', select: { metric: 'used' } };
  const { id } = await api.post('runs?wait=50s', request);

  const { total, sources } = await api.get(`runs/${id}/states?limit=2`);
  expect([total, ...sources.map(({ tags }) => tags.host)]).toEqual([3, 'hot', 'flickering']);
  expect(sources[0]).toMatchObject({
    rows: 1200,
    faultRows: 600,
    stretches: [
      { label: 'normal', from: 0, to: 600_000, rows: 600 },
      { label: 'serious', from: 600_000, to: 1_099_001, rows: 500, metrics: ['used'] },
      { label: 'serious', from: 1_600_000, to: 1_699_001, rows: 100 },
    ],
  });
  expect(sources[1].stretches.length).toBeLessThan(10);
  expect(sources[1].stretches).toContainEqual(
    expect.objectContaining({ label: 'serious', from: 700_000, to: 701_000 }),
  );
  const early = await api.get(`runs/${id}/states?to=5000&offset=1&limit=1`);
  expect(early.sources).toMatchObject([{ tags: { host: 'flickering' }, stretches: { length: 5 } }]);
});

it("fills in an ARFF file's labels in place", async () => {
  const header = '@relation r\n@attribute cpu numeric\n@attribute fault {No,Yes}\n@data\n';
  await writeFile(
    join(dir, 'r.arff'),
    `${header}10,No\n12,no\n14,No\n90,Yes\n92,yes\n95,Yes\n11,?\n93,?\n`,
  );
  const { code, stderr } = await cli('train', 'r.arff', '--method', 'naive-bayes', '-o', 'r.arff');
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(await readFile(join(dir, 'r.arff'), 'utf8')).toMatch(/95,Yes\n11,No\n93,Yes\n$/);
});

it("leaves a CSV file's other cells as they were, and matches columns by name", async () => {
  const training = Array.from({ length: 20 }, (_, i) => `${i},${i < 10 ? -1 : 1}`);
  const run = await api.post('tables/train?model=signs&wait=30s', ['x,y', ...training].join('\n'));
  expect(run).toMatchObject({ state: 'done', summary: { rows: 20, select: null } });
  const fill = (text: string) => api.send('POST', 'tables/classify?model=signs', { body: text });
  expect((await fill('y;id;x\n?;007;1.50\n;008;18\n1;009;0\n')).body).toBe(
    'y;id;x\n-1;007;1.50\n1;008;18\n1;009;0\n',
  );
  expect((await fill('a,b\n1,2\n')).body.detail).toBe(
    'The table has no column "x". It has "a", "b"',
  );
});

it('takes large tables at once, and names what is wrong with one', async () => {
  const lines = Array.from(
    { length: 20_000 },
    (_, i) => `${i % 100}.000,${i % 100 < 50 ? 'a' : 'b'}`,
  );
  const table = ['x,y', ...lines].join('\n');
  await api.post('tables/train?model=large&method=naive-bayes&wait=30s', table);
  const [good, bad] = await Promise.all(
    ['90,?', '1,2,3'].map((last) =>
      api.send('POST', 'tables/classify?model=large', { body: `${table}\n${last}\n` }),
    ),
  );
  expect(good.body).toBe(`${table}\n90,b\n`);
  expect(bad).toMatchObject({ status: 400, body: { detail: expect.stringContaining('20002') } });
});

it("adds the paper's states to a table", async () => {
  const table = 'cpu,network,memory\n30,30,30.93\n30,35,78.12\n90,70,92.43\n';
  const filled = await api.post('tables/classify?method=ratio-bins', table);
  expect(filled.match(/\w+$/gm)).toEqual(['state', 'normal', 'minor', 'serious']);
});
