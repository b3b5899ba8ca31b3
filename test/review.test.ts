// Labels, reviews, and the rules that classify and forecast, as their users reach them.
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { HOUR, MINUTE, type Series, cleanReadings, timeRange } from '#domain';
import {
  Database,
  addFlags,
  clearFlags,
  endFlag,
  findSeries,
  forgetReview,
  labelsOf,
  reviewsOf,
} from '#storage';
import { Api, until } from './support/api.js';
import { runCli } from './support/cli.js';
import { RISE, Site, calm } from './support/site.js';
import { flagsAt } from './support/spans.js';
import { startStillwell } from './support/stillwell.js';

let api: Api;
let db: Database;

beforeAll(async () => {
  const env = { STILLWELL_WEBHOOK_ALLOW: '127.0.0.1', STILLWELL_AUTO_RANK: 'false' };
  api = new Api(await startStillwell({ env }));
  db = await Database.open(api.server.databaseUrl);
});

afterAll(async () => {
  await db?.close();
  await api?.server.stop();
});

async function cli(...args: string[]): Promise<string> {
  const { stdout, stderr } = await runCli(args, {
    STILLWELL_URL: api.server.url,
    STILLWELL_TOKEN: api.server.token,
  });
  return stdout + stderr;
}

/** One reading a step for each column. NaN is a reading that was not taken. */
function write(site: string, columns: Record<string, number[]>, from = 0, step = MINUTE) {
  const lines = Object.entries(columns).flatMap(([metric, values]) =>
    values.flatMap((v, i) =>
      Number.isNaN(v) ? [] : `${metric},site=${site} value=${v} ${from + i * step}`,
    ),
  );
  return api.post('/write?precision=ms', lines.join('\n'));
}

const seriesAt = async (site: string): Promise<Series> =>
  (await findSeries(db, { tags: { site } }))[0];

async function reviewed(site: string, range = timeRange()) {
  const [review] = await reviewsOf(db, [{ series: await seriesAt(site), ...range }]);
  const [raw] = (await api.get(`readings?tag=site=${site}&from=${range.from}&to=${range.to}`))
    .series;
  const readings = { t: Float64Array.from(raw?.t ?? []), v: Float64Array.from(raw?.v ?? []) };
  return {
    raw: raw?.v,
    cleaned: [...cleanReadings(readings, review, range).v],
    flags: Array.from(readings.t, (t) => flagsAt(review, t).join()),
  };
}

const minutes = (from: number, to: number) => ({ from: from * MINUTE, to: to * MINUTE });

async function refusal(path: string, body: unknown): Promise<string> {
  const answer = await api.send('POST', path, { body });
  return `${answer.status} ${answer.body.detail}`;
}

function openSite(name: string): Site {
  const site = new Site(api, name);
  onTestFinished(() => site.close());
  return site;
}

describe('labels', () => {
  it('takes many before their readings, and lets the newest win', async () => {
    const tags = {
      site: 'labelled',
      host: 'a host with a rather long name, to make the body large',
    };
    const many = Array.from({ length: 12_000 }, (_, i) => ({
      tags,
      from: i,
      to: i + 1,
      label: 'normal',
    }));
    const posted = await api.send('POST', 'labels', { body: many });
    expect([posted.status, posted.body.ids.length]).toEqual([201, 12_000]);
    await cli('labels', 'add', 'leak', '-t', 'site=labelled', '--from', '1', '--to', '11999');

    const groups = [[{ metric: 'flow', tags }], [{ metric: 'flow', tags: { site: 'other' } }]];
    const [own, other] = await labelsOf(db, groups);
    expect(own.map(({ from, label }) => [from, label])).toEqual([
      [0, 'normal'],
      [1, 'leak'],
      [11_999, 'normal'],
    ]);
    expect(other).toEqual([]);
    expect(await cli('labels', '--label', 'leak')).toContain('*{site=labelled}');
    const covering = (tag) =>
      cli('labels', '--covering', '-m', 'cpu', '-t', 'host=none', '-t', tag);
    expect(await covering('site=labelled')).toMatch(/^.*\n.*leak.*\n$/);
    expect(await covering('site=other')).not.toContain('leak');
    expect((await api.send('DELETE', 'labels')).status).toBe(400);
    expect(await api.call('DELETE', 'labels?tag=site=labelled&label=normal')).toEqual({
      deleted: 12_000,
    });
  });

  it('keeps an exact label from series that have further tags', async () => {
    const tags = { site: 'narrow' };
    await cli('labels', 'add', 'worn', '-t', 'site=narrow', '--exact');
    const groups = [tags, { ...tags, pump: 'a' }].map((own) => [{ metric: 'flow', tags: own }]);
    expect(await labelsOf(db, groups)).toMatchObject([[{ label: 'worn' }], []]);
    const covering = 'labels?covering=true&metric=flow&tag=site=narrow';
    expect((await api.get(covering)).labels).toMatchObject([{ label: 'worn', exact: true }]);
    expect((await api.get(`${covering}&tag=pump=a`)).labels).toEqual([]);
  });

  it('stores none of a list with a bad one, and names it', async () => {
    const good = { tags: { site: 'refused' }, from: 0, to: 5, label: 'normal' };
    expect(await refusal('labels', [good, { ...good, from: 9 }])).toBe('400 1.to: is before from');
    expect((await api.get('labels?tag=site=refused')).labels).toEqual([]);
  });
});

describe('reviews', () => {
  it('rejects, fills and corrects on the record, and undoes each', async () => {
    const raw = [1, 2, 99, 4, NaN, NaN, 7, 8, 10, 12];
    await write('pond', { ph: raw });
    const select = { tags: { site: 'pond' } };
    const rejection = await api.post('reviews', {
      action: 'reject',
      select,
      ...minutes(2, 3),
      reason: 'wiper',
    });
    expect(rejection).toMatchObject({
      series: [{ metric: 'ph' }],
      author: expect.any(String),
      undoneAt: null,
    });
    await api.post('reviews', { action: 'fill', select, ...minutes(2, 5), reason: 'calm day' });
    const range = ['--from', `${7 * MINUTE}`, '--to', `${10 * MINUTE}`];
    expect(
      await cli(
        'reviews',
        'drift',
        '-t',
        'site=pond',
        ...range,
        '--end-offset',
        '-3',
        '--reason',
        'buffer',
      ),
    ).toContain('corrected ph{site=pond}');
    expect(await reviewed('pond')).toMatchObject({
      raw: raw.filter((v) => !Number.isNaN(v)),
      cleaned: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10],
    });
    expect((await reviewed('pond', minutes(5, 6))).cleaned).toEqual([6]);

    await write('pond', { ph: [3] }, 4 * MINUTE);
    expect(
      await cli('reviews', 'undo', `${rejection.id}`, '--reason', 'it was real', '--author', 'Ann'),
    ).toBe('Undone.\n');
    expect((await reviewed('pond')).cleaned).toEqual([1, 2, 99, 4, 3, 5, 7, 8, 9, 10]);
    expect((await api.get('reviews?tag=site=pond&action=reject')).reviews).toMatchObject([
      { undoneBy: `Ann (${rejection.author})`, undoReason: 'it was real' },
    ]);

    await forgetReview(db, [(await seriesAt('pond')).id], timeRange());
    expect((await reviewed('pond')).flags.join('')).toBe('');
  });

  it("takes an alert's series and range", async () => {
    const site = openSite('spiky');
    await site.addRule();
    await site.upload([...calm(40), 900, ...calm(2)]);
    const [glitch] = await until(
      'the glitch',
      async () => (await site.alerts()).length > 0 && site.alerts(),
    );
    await cli('reviews', 'reject', '--alert', `${glitch.id}`, '--reason', 'a leaf');
    expect((await reviewed('spiky')).cleaned).toEqual([...calm(40), ...calm(2)]);
  });

  it('says why it refuses', async () => {
    await write('gappy', { a: [1, 2, 3, ...Array(30).fill(NaN), 4], b: [1] }, 0, HOUR);
    const body = { action: 'fill', select: { metric: 'a' }, from: 0, to: 40 * HOUR, reason: 'r' };
    expect(await refusal('reviews', body)).toMatch(/^400 The gap from .* is longer than 6 h/);
    expect(await refusal('reviews', { ...body, to: 2 * HOUR })).toMatch(
      /^400 This range has no gap/,
    );
    expect(await refusal('reviews', { ...body, to: undefined })).toBe('400 Give both from and to');
    expect(await refusal('reviews', { ...body, reason: undefined })).toBe('400 reason: is missing');
    expect(await refusal('reviews', { ...body, select: { tags: { site: 'gappy' } } })).toMatch(
      /^400 select: matches 2 series/,
    );
    expect(await refusal('reviews', { action: 'accept', alertId: 999_999, reason: 'r' })).toMatch(
      /^404/,
    );
    expect((await api.post('reviews', { ...body, maxGap: '2d' })).step).toBe(HOUR);
  });

  it("keeps loggers' flags once, cuts a visit short, and agrees with the documented SQL", async () => {
    await write('flagged', { level: [0, 1, 2, 3, 4, 5, 6, 7] });
    const { id: seriesId } = await seriesAt('flagged');
    const bad = { seriesId, ...minutes(0, 4), flag: 'bad', rejects: true };
    await addFlags(db, [bad, bad]);
    await addFlags(db, [bad]);
    expect(await api.sql('SELECT FROM flags WHERE series_id = $1', [seriesId])).toHaveLength(1);
    await clearFlags(db, [{ seriesId, ...minutes(1, 2) }]);
    const [visit] = await addFlags(db, [
      { tags: { site: 'flagged' }, ...minutes(5, 60), flag: 'visit', rejects: true },
    ]);
    await endFlag(db, visit, 7 * MINUTE);
    await api.post('reviews', {
      action: 'accept',
      select: { tags: { site: 'flagged' } },
      ...minutes(3, 4),
      reason: 'checked',
    });

    const { cleaned, flags } = await reviewed('flagged');
    expect(cleaned).toEqual([1, 3, 4, 7]);
    expect(flags.slice(2, 6)).toEqual(['bad,rejected', 'accepted,bad', '', 'rejected,visit']);
    const manual = await readFile('docs/reference/storage.md', 'utf8');
    const [, sql] = /### Reviews and labels.*?```sql\n(.*?)```/s.exec(manual)!;
    const rows = await api.sql(sql.replace("'turbidity'", "'level'"));
    expect(rows.map(({ value }) => value)).toEqual(cleaned);
  });
});

describe('live rules', () => {
  const start = Date.now() - 20 * HOUR;
  const noise = (count: number, level: number) => calm(count).map((v) => v - 5 + level);

  it('classifies by the newest version of a model, and names the repair', async () => {
    const site = openSite('pumps');
    const tags = { site: 'pumps' };
    const select = { tags };
    const phases = ['normal', 'leak', 'normal', 'leak', 'normal', 'leak'];
    const flow = phases.flatMap((label) => noise(100, label === 'leak' ? 20 : 50));
    await write('pumps', { flow, power: noise(600, 9) }, start);
    const labelAll = (name: string) =>
      api.post(
        'labels',
        phases.map((label, i) => ({
          tags,
          from: start + 100 * i * MINUTE,
          to: start + 100 * (i + 1) * MINUTE,
          label: label === 'leak' ? name : label,
        })),
      );
    const train = () => api.rows({ kind: 'train', model: 'pumps', method: 'c45', select });
    const rule = (repairs: object) => ({
      name: 'pumps',
      select,
      when: { fault: { model: 'pumps', repairs } },
    });
    expect(await refusal('rules', rule({}))).toMatch(/^400 when.fault.model: there is no model/);
    await labelAll('leak');
    await train();
    expect(await refusal('rules', rule({ leek: 'x' }))).toMatch(
      /"leek" is no class of fault here. There are: leak/,
    );
    await cli(
      'rules',
      'add',
      'pumps',
      '-t',
      'site=pumps',
      '--fault',
      'pumps',
      '--repair',
      'leak=Close valve 2',
    );

    await write('pumps', { flow: noise(5, 20) }, start + 600 * MINUTE);
    await write('pumps', { power: noise(5, 9) }, start + 600 * MINUTE);
    await api.settle();
    expect(await site.alerts()).toMatchObject([
      { state: 'firing', metric: 'flow', class: 'leak', repair: 'Close valve 2' },
    ]);

    await labelAll('burst');
    await train();
    await write('pumps', { flow: noise(12, 20), power: noise(12, 9) }, start + 605 * MINUTE);
    await api.settle();
    expect(await site.alerts()).toMatchObject([
      { state: 'resolved', class: 'leak' },
      {
        state: 'firing',
        class: 'burst',
        reasons: expect.arrayContaining([expect.stringContaining('version 2')]),
      },
    ]);
    const rows = await api.rows({ kind: 'backtest', rule: rule({}), from: start + 600 * MINUTE });
    expect(rows).toMatchObject([{ class: 'burst', startedAt: start + 600 * MINUTE }]);
  });

  it('warns ahead under a rule from a file, as its backtest does', async () => {
    const site = openSite('tank');
    const hook = await site.subscribe();
    const folder = await mkdtemp(join(tmpdir(), 'stillwell-rules-'));
    onTestFinished(() => rm(folder, { recursive: true }));
    const rule = site.rule({ when: { forecast: { above: 40, within: '3h' } } });
    await writeFile(join(folder, 'tank.json'), JSON.stringify([rule]));
    await site.importHistory();
    await cli('rules', 'apply', join(folder, 'tank.json'));
    await site.report(calm(26).map((v, i) => v + i));
    await api.settle();

    expect(hook.heard()).toEqual(['firing event mill']);
    const [{ crossesAt, startedAt, condition }] = await site.alerts();
    expect(condition).toMatch(/^above 40 in about \d hours$/);
    expect(Math.abs(crossesAt! - site.timeOf(35))).toBeLessThan(HOUR);
    expect(await api.rows({ kind: 'backtest', rule, from: site.start })).toMatchObject([
      { crossesAt, startedAt },
    ]);
  });

  it('forecasts nothing from the readings of a site visit, as its backtest does', async () => {
    const site = openSite('visited');
    await site.importHistory();
    const when = { forecast: { above: 40, within: '3h' } };
    await site.addRule({ when });
    await site.upload(calm(4));
    await api.settle();
    await api.post('visits', {
      tags: { site: 'visited' },
      from: site.timeOf(4),
      to: site.timeOf(30),
    });
    await site.report([...calm(26).map((v, i) => v + i), ...calm(4)]);
    await api.settle();

    expect(await site.alerts()).toEqual([]);
    const rule = site.rule({ when });
    expect(await api.rows({ kind: 'backtest', rule, from: site.start })).toEqual([]);
  });

  it('carries an alert through saved state of an unknown version', async () => {
    const site = openSite('upgraded');
    const hook = await site.subscribe();
    await site.importHistory();
    const { id } = await site.addRule();
    await site.upload(RISE);
    await api.settle();
    await api.sql('UPDATE watches SET state = set_byte(state, 0, 255)');
    const pid = api.server.pid('alerts');
    process.kill(pid);
    await until('a new evaluator', () => api.server.pid('alerts') !== pid);
    expect(
      await api.sql('SELECT FROM watches WHERE rule_id = $1 AND get_byte(state, 0) = 255', [id]),
    ).toHaveLength(1);

    await site.upload([38, 39]);
    await api.settle();
    expect(hook.heard()).toEqual(['firing event mill']);
    await site.upload(calm(12));
    await api.settle();
    expect(hook.heard()).toEqual(['firing event mill', 'resolved event mill']);
  });
});
