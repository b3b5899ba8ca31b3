// The `stillwell` command against a running server.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Api } from './support/api.js';
import { runCli } from './support/cli.js';
import { startReceiver } from './support/receivers.js';
import { RISE, calm } from './support/site.js';
import { startStillwell } from './support/stillwell.js';

let api: Api;
let files: string;

/** `line` is split at spaces. */
const run = (line: string, env = {}) =>
  runCli(line.split(' '), { STILLWELL_DATA: api.server.data, ...env }, files);

async function print(line: string): Promise<string> {
  const { code, stdout, stderr } = await run(line);
  expect(code, stderr).toBe(0);
  return stdout;
}

const json = async (line: string) => JSON.parse(await print(`${line} --json`));
const save = (name: string, content: string | Buffer) => writeFile(join(files, name), content);

const VALUES = [...calm(100), 410, ...calm(20), ...RISE, ...calm(20)];
const csv = (values: number[]) =>
  ['timestamp,ntu', ...values.map((value, i) => `${1.6e9 + 900 * i},${value}`)].join('\n');

beforeAll(async () => {
  files = await mkdtemp(join(tmpdir(), 'stillwell-test-'));
  const env = { STILLWELL_WEBHOOK_ALLOW: '127.0.0.1', STILLWELL_AUTO_RANK: 'false' };
  api = new Api(await startStillwell({ env }));
  await api.post('imports?tag=station=mill', csv(VALUES));
});

afterAll(async () => {
  await api?.server.stop();
  await rm(files, { recursive: true });
});

describe.concurrent('commands', () => {
  it('demo sends the storms and the spill, holds the spikes, and finds the frozen probe', async () => {
    const { alerts, comparison, outliers } = await json('demo');
    const verdictsOn = (kind: string) =>
      alerts.filter(({ truth }) => truth === kind).map(({ verdict }) => verdict);
    expect(verdictsOn('storm')).toEqual(Array(3).fill('event'));
    expect(verdictsOn('spill')).toEqual(Array(2).fill('event'));
    expect(verdictsOn('spike')).toEqual(Array(4).fill('glitch'));
    expect(verdictsOn('frozen probe')).toEqual(['sensor-fault']);
    expect(verdictsOn('nothing')).toEqual([]);
    expect(comparison).toMatchObject({ rule: { sent: 5, held: 4 }, plainThreshold: { sent: 9 } });
    expect(outliers).toHaveLength(5);

    const [{ ruleId }] = alerts;
    expect((await json(`alerts --rule-id ${ruleId} --verdict glitch`)).alerts).toHaveLength(4);
    const atMill = await json('alerts --tag station=mill --metric turbidity --verdict event');
    expect(atMill.alerts).toHaveLength(2);
    expect(await print('overview')).toContain('4 false alarms held');
  });

  it('import takes gzip, and changes values only when told to', async () => {
    await save('weir.csv.gz', gzipSync(csv([1, 2])));
    await save('weir.csv', csv([1, 3]));
    expect(await json('import weir.csv.gz --tag station=weir')).toMatchObject({ readings: 2 });
    expect(await run('import weir.csv --tag station=weir')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^stillwell: weir.csv: .*--tag.*--overwrite/),
    });
    expect(await print('import weir.csv --tag station=weir --overwrite')).toContain(
      'Stored 2 readings in 1 series',
    );
    expect((await json('readings -m ntu -t station=weir')).series).toMatchObject([{ v: [1, 3] }]);
  });

  it('import shows why a large upload was refused early', async () => {
    await save('large.csv', `time,x\n${'2020-01-01 00:00,1\n'.repeat(2_000_000)}`);
    const { token } = await api.post('tokens', { name: 'reader', scopes: ['read'] });
    expect((await run('import large.csv')).stderr).toMatch(/line 2.*--timezone/);
    expect((await run('import large.csv', { STILLWELL_TOKEN: token })).stderr).toContain(
      'the write scope',
    );
  });

  it('series, readings and status show what is stored', async () => {
    const mill = '-m ntu -t station=mill';
    expect((await json(`series ${mill}`)).series).toMatchObject([{ metric: 'ntu' }]);
    expect(await print(`readings ${mill} --to 2020-09-13T12:30:00Z`)).toMatch(
      /^series +time +value\nntu\{station=mill\} +2020-09-13T12:26:40Z +5\n$/,
    );
    expect((await json('status')).services).toHaveProperty('map-worker', 1);
  });

  it('rank, score and runs give tables, JSON and CSV', async () => {
    const mill = '-m nt* -t station=mill';
    const { id, rows } = await json(`rank ${mill} --top 3`);
    expect(rows).toMatchObject([{ v: 410 }, {}, {}]);
    expect((await json(`runs show ${id}`)).rows).toEqual(rows);
    expect(await print(`runs show ${id}`)).toMatch(/^1 +ntu\{station=mill\} +\S+ +410 /m);
    expect(await print(`runs show ${id} --csv`)).toMatch(/^metric,tags,t,v,score\r\nntu,/);
    expect((await json(`score ${mill}`)).rows).toHaveLength(VALUES.length);
    expect((await json('runs')).runs).toContainEqual(expect.objectContaining({ id }));
    expect(await json(`runs cancel ${id}`)).toMatchObject({ state: 'done' });
    expect(await json(`runs delete ${id}`)).toEqual({ deleted: id });
  });

  it('rules and backtest take a rule from flags, a file or the server', async () => {
    const flags = '-m ntu -t station=mill --above 25';
    const rule = 'name: filed, select: {metric: ntu, tags: {station: mill}}, when: {above: 25}';
    await save('rules.yaml', `rules:\n  - {${rule}}`);
    const { id } = await json(`rules add flagged ${flags}`);
    expect(await print('rules apply rules.yaml --dry-run')).toMatch(/^\+ filed\n.*Dry run/s);
    expect((await json('rules apply rules.yaml')).changes).toMatchObject([{ action: 'create' }]);
    expect((await json('rules')).rules).toContainEqual(expect.objectContaining({ set: 'rules' }));

    const { rows } = await json(`backtest ${flags}`);
    expect(rows).toMatchObject([{ verdict: 'glitch' }, { verdict: 'event' }]);
    expect((await json('backtest rules.yaml')).rows).toEqual(rows);
    expect(await print('backtest --rule flagged')).toContain('held 1 breach and found 0');
    expect(await json(`rules delete ${id}`)).toEqual({ deleted: id });
    expect(await json('presets river')).toHaveProperty('turbidity');
  });

  it('subscriptions and deliveries follow an alert out', async ({ onTestFinished }) => {
    const { url, requests, close } = await startReceiver();
    onTestFinished(close);
    expect((await run('rules add hot -m heat --above 1 --for 0s')).stderr).toContain(
      'matches no series yet',
    );
    const { id, secret } = await json(`subscriptions add --webhook ${url} --rule hot`);
    expect(secret).toMatch(/^whsec_/);
    await api.post('/write', 'heat value=2');
    await api.settle();

    expect((await json('deliveries')).deliveries).toMatchObject([
      { state: 'sent', messageId: requests[0].headers['webhook-id'] },
    ]);
    expect((await json('subscriptions')).subscriptions).toMatchObject([{ id }]);
    expect(await json(`subscriptions delete ${id}`)).toEqual({ deleted: id });
  });

  it('sources and links name stations by their tags', async () => {
    const ends = '--upstream station=spring --downstream station=mill';
    const { stdout, stderr } = await run(`links add ${ends} --travel-time 1h --json`);
    expect(stderr).toMatch(/^Note: no readings have come from a source station=spring yet.*\n$/);
    const link = JSON.parse(stdout);
    const longer = await json(`links add ${ends} --travel-time 2h`);
    expect(longer).toEqual({ ...link, travelTime: '2h' });
    expect((await json('links')).links).toContainEqual(longer);
    expect(await json(`links delete ${link.id}`)).toEqual({ deleted: link.id });

    expect(await json('sources retire station=mill')).toEqual({ retired: { station: 'mill' } });
    expect((await json('sources')).sources).toContainEqual({
      tags: { station: 'mill' },
      series: 1,
      location: null,
      retiredAt: expect.any(Number),
    });
  });

  it('tokens work with STILLWELL_URL until they are revoked', async () => {
    const { id, token } = await json('tokens add grafana --scopes read');
    const status = () => run('status', { STILLWELL_URL: api.server.url, STILLWELL_TOKEN: token });
    expect((await status()).stdout).toContain('unpacked readings: ');
    expect((await json('tokens')).tokens).toContainEqual(expect.objectContaining({ id }));
    expect(await json(`tokens delete ${id}`)).toEqual({ deleted: id });
    expect((await status()).stderr).toContain('revoked');
  });

  it.each([
    ['import absent.csv', 'absent.csv: there is no such file'],
    ['rules add r -m ntu', 'give exactly one of --above'],
    ['rules add r --rises 3', '--rises needs --within'],
    ['rules add r --above 3 --clear low', "'--clear <value>' argument 'low' is invalid"],
    ['rules lst', "unknown command 'lst'"],
    ['backtest --rule r --above 3', 'either by flags, or'],
    ['rank -m absent', 'No series matches {"metric":"absent"}'],
    ['rank -m a* -m b*', 'cannot have alternatives'],
    ['tokens add t --scopes root', 'must be write or read or operate or admin'],
  ])('"%s" fails and says why', async (line, message) => {
    expect(await run(line)).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
  });
});

it('demo pages nobody unless told to', async ({ onTestFinished }) => {
  const { url, requests, close } = await startReceiver();
  onTestFinished(close);
  await api.post('subscriptions', { channel: { type: 'webhook', url } });
  expect(await run('demo')).toMatchObject({ code: 1, stderr: expect.stringContaining('--notify') });
  expect(requests).toEqual([]);
});
