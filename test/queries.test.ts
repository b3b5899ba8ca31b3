// Queries, exports and deletion, as users and Grafana meet them.
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { DAY, HOUR, MINUTE, type Tags } from '#domain';
import { Api, until } from './support/api.js';
import { runCli } from './support/cli.js';
import { startStillwell } from './support/stillwell.js';

let api: Api;
/** A whole number of days after 1970. */
const T = Date.UTC(2024, 5, 1);
const S = T / 1000;

/** Points are [seconds after T, value]. */
const put = (metric: string, tags: Tags, ...points: [number, number][]) =>
  api.post(
    '/api/put',
    points.map(([s, value]) => ({ metric, tags, timestamp: T + s * 1000, value })),
  );
const cli = (...args: string[]) => runCli([...args, '--data', api.server.data], {});
const params = (fields: Record<string, string>) => new URLSearchParams(fields).toString();

beforeAll(async () => {
  api = new Api(await startStillwell({ env: { STILLWELL_AUTO_RANK: 'false' } }));
  await put('cpu', { host: 'web1', dc: 'east' }, [0, 10], [20, 30], [60, 50], [180, 20]);
  await put('cpu', { host: 'web2', dc: 'east' }, [10, 1], [30, 3]);
  await put('cpu', { host: 'DB', dc: 'west', disk: 'ssd' }, [0, 100]);
  await put('ntu', {}, [0, 1], [60, 500], [120, 3], [180, 4]);
  await put('job:sent', {}, [0, 10], [10, 90], [20, 5], [30, 25]);
});
afterAll(() => api?.server.stop());

describe('native queries', () => {
  const query = async (fields: object) =>
    (await api.post('query', { select: { metric: 'cpu' }, ...fields })).series.map(
      ({ tags, t, v }) => [tags, t.map((at, i) => `${(at - T) / 1000}:${v[i]}`).join(' ')],
    );
  const web1 = { select: { metric: 'cpu', tags: { host: 'web1' } } };

  it.each([
    [{ every: '1m' }, '0:20 60:50 180:20'],
    [{ every: '1m', downsample: 'count', fill: 'zero' }, '0:2 60:1 120:0 180:1'],
    [{ every: '1m', downsample: 'last', fill: 'null' }, '0:30 60:50 120:null 180:20'],
    [{ every: '1m', downsample: 'dev' }, '0:10 60:0 180:0'],
    [{ every: 'all', downsample: 'median' }, '0:25'],
    [{ every: 'all', downsample: 'first', from: T + 1000 }, '1:30'],
    [{ points: 3, downsample: 'max' }, '0:50 100:20'],
    [{ rate: 'gauge' }, '20:1 60:0.5 180:-0.25'],
    [{ every: '1m', fill: 'null', rate: 'gauge' }, '60:0.5 120:null 180:-0.25'],
    [{ select: { metric: 'job:sent' }, rate: 'counter' }, '10:8 20:0.5 30:2'],
  ])('%j', async (fields, expected) => {
    expect((await query({ ...web1, ...fields }))[0][1]).toBe(expected);
  });

  it('combines by tag, along lines unless there are buckets', async () => {
    const west = [{ host: 'DB', dc: 'west', disk: 'ssd' }, '0:100'];
    expect(await query({ aggregate: 'sum', groupBy: ['dc'] })).toEqual([
      [{ dc: 'east' }, '0:10 10:21 20:32 30:38 60:50 180:20'],
      west,
    ]);
    expect(await query({ aggregate: 'median', every: '1m' })).toEqual([[{}, '0:20 60:50 180:20']]);
    expect(await query({ aggregate: 'count', to: T + 21_000 })).toEqual([[{}, '0:2 10:1 20:1']]);
  });

  it.each([
    [{ downsample: 'avg' }, 'downsample: needs every or points'],
    [{ groupBy: ['dc'] }, 'groupBy: needs aggregate'],
    [{ every: '0s' }, 'every: '],
    [{ every: '1ms', fill: 'zero', from: 0 }, 'which is the limit'],
  ])('refuses %j', async (fields, detail) => {
    const answer = await api.send('POST', 'query', { body: { ...web1, ...fields } });
    expect(answer).toMatchObject({
      status: 400,
      body: { detail: expect.stringContaining(detail) },
    });
  });

  it('keeps a spike on a chart at every scale, packed or not', async () => {
    const spike = T + 12_345 * HOUR;
    const rows = Array.from(
      { length: 87_600 },
      (_, i) => `${T + i * HOUR},${i === 12_345 ? 900 : i % 3}`,
    );
    await api.post('imports?timeUnit=ms', `time,level\n${rows.join('\n')}`);
    const chart = async (range = '') =>
      (await api.get(`chart?metric=level&points=100${range}`)).series[0];
    const whole = await chart();
    expect(whole.t.length).toBeLessThanOrEqual(100);
    expect(whole.max.filter((max) => max > 2)).toEqual([900]);
    expect(whole.t[whole.max.indexOf(900)]).toBe(spike - (spike % whole.step));
    await api.drain('unpackedReadings');
    expect(await chart()).toEqual(whole);
    expect(await chart(`&from=${spike - HOUR}&to=${spike + 1}`)).toMatchObject({
      step: null,
      t: [spike - HOUR, spike],
      v: [2, 900],
    });
  });

  it('finds series and their names', async () => {
    expect(await api.get('series?q=CPU+web&offset=1')).toEqual({
      total: 2,
      series: [
        {
          metric: 'cpu',
          tags: { host: 'web2', dc: 'east' },
          source: { host: 'web2' },
          unit: null,
          count: 2,
          first: T + 10_000,
          last: T + 30_000,
        },
      ],
    });
    expect((await api.get('metrics?tag=dc=east')).names).toEqual([{ name: 'cpu', series: 2 }]);
    expect(await api.get('tags?metric=cpu&limit=1')).toEqual({
      total: 3,
      names: [{ name: 'dc', series: 3 }],
    });
    expect((await cli('tags', 'host', '-t', 'dc=e*')).stdout).toBe(
      'host  series\nweb1       1\nweb2       1\n',
    );
    const { stdout } = await cli('query', '-m', 'cpu', '--every', '1d', '--aggregate', 'max');
    expect(stdout).toMatch(/^cpu +2024-06-01T00:00:00Z +100$/m);
  });

  it('offers cleaned values and flags in reads, queries and exports', async () => {
    await api.drain('unpackedReadings');
    const select = { metric: 'ntu' };
    const span = { from: T + MINUTE, to: T + MINUTE + 1 };
    await api.post('reviews', { select, ...span, action: 'reject', reason: 'a leaf' });
    expect(await api.get('readings?metric=ntu')).toEqual({
      series: [{ ...select, tags: {}, t: expect.any(Array), v: [1, 500, 3, 4] }],
    });
    expect((await api.get('readings?metric=ntu&values=cleaned')).series).toMatchObject([
      { v: [1, 3, 4], flags: [{ ...span, flags: ['rejected'] }] },
    ]);
    expect(await query({ select, values: 'cleaned', every: '1d', downsample: 'max' })).toEqual([
      [{}, '0:4'],
    ]);
    expect(await api.get('export?metric=ntu')).toMatch(/,1,,\r\n.*,500,,rejected\r\n.*,3,,\r\n/);
    expect(await api.get('export?metric=ntu&values=cleaned')).not.toContain('500');
  });
});

describe('OpenTSDB queries', () => {
  const get = (m: string, more = '') =>
    api.get(`/api/query?start=${S}&end=${S + 180}&${params({ m })}${more}`);
  const dps = ({ dps: points }) =>
    Object.entries(points)
      .map(([s, v]) => `${Number(s) - S}:${String(v)}`)
      .join(' ');

  it.each([
    ['sum:cpu{dc=east}', ['0:10 10:21 20:32 30:38 60:50 180:20']],
    ['zimsum:cpu{dc=east}', ['0:10 10:1 20:30 30:3 60:50 180:20']],
    ['count:cpu', ['0:2 10:1 20:1 30:1 60:1 180:1']],
    ['sum:1m-avg:cpu', ['0:122 60:50 180:20']],
    ['sum:1m-avg-:cpu', ['0:122 60:50 180:20']],
    ['sum:0all-sum:cpu{dc=*}', ['0:114', '0:100']],
    ['none:0all-max:cpu{}{dc=east}', ['0:50', '0:3']],
    ['avg:1m-max-zero:cpu{dc=east}', ['0:16.5 60:25 120:0 180:10']],
    ['avg:1m-max-null:cpu{dc=east}', ['0:16.5 60:50 120:null 180:20']],
    ['avg:1m-max-nan:cpu{dc=east}', ['0:16.5 60:50 120:NaN 180:20']],
    ['sum:1m-max:rate:cpu{dc=east}', ['60:0.3333333333333333 180:-0.25']],
    ['sum:rate:job:sent', ['10:8 20:-8.5 30:2']],
    ['sum:rate{counter,100}:job:sent', ['10:8 20:1.5 30:2']],
    ['sum:rate{counter,,1}:job:sent', ['10:8 20:0 30:2']],
    ['sum:rate{dropcounter}:job:sent', ['10:8 30:2']],
    ['sum:0all-count:cpu{}{host=regexp(b\\d{1,2}$),host=not_literal_or(web1)}', ['0:2']],
    ['sum:0all-count:cpu{host=iliteral_or(db|WEB2)}', ['0:1', '0:2']],
    ['sum:0all-count:cpu{host=wildcard(W*)}', []],
    ['sum:0all-count:explicit_tags:cpu{}{host=*,dc=*}', ['0:6']],
  ])('%s', async (m, expected) => {
    expect((await get(m)).map(dps)).toEqual(expected);
  });

  it('answers in seconds unless asked for milliseconds, and reads every form of time', async () => {
    await put('fast', {}, [0.25, 1], [0.75, 3]);
    expect((await get('avg:fast'))[0].dps).toEqual({ [S]: 2 });
    expect((await get('avg:fast', '&ms'))[0].dps).toEqual({ [T + 250]: 1, [T + 750]: 3 });
    const count = async (range: string) => (await api.get(`/api/query?m=sum:fast&${range}`)).length;
    expect(await count('start=2024/06/01-02:00&end=2024/06/01-02:00:01&tz=Europe/Berlin')).toBe(1);
    expect([await count('start=1n-ago'), await count('start=100y-ago')]).toEqual([0, 1]);
  });

  it('answers what Grafana sends', async () => {
    const filters = [{ type: 'wildcard', tagk: 'host', filter: 'web*', groupBy: false }];
    const queries = [
      { metric: 'job:sent', aggregator: 'sum', refId: 'A', disableDownsampling: true, tags: {} },
      { metric: 'cpu', aggregator: 'max', downsample: '2m-avg', filters, currentTagKey: '' },
    ];
    const body = {
      start: T,
      end: T + HOUR,
      queries,
      msResolution: false,
      showQuery: true,
      globalAnnotations: true,
    };
    expect(await api.post('/api/query?arrays=true', body)).toMatchObject([
      { metric: 'job:sent', query: { index: 0 } },
      {
        tags: { dc: 'east' },
        aggregateTags: ['host'],
        query: { index: 1 },
        dps: [
          [S, 30],
          [S + 120, 20],
        ],
      },
    ]);
    expect(await api.get('/api/suggest?type=metrics&q=cp&max=1000')).toEqual(['cpu']);
    expect(await api.get('/api/suggest?type=tagk&q=d')).toEqual(['dc', 'disk']);
    expect(await api.post('/api/suggest', { type: 'tagv', q: 'we', max: 2 })).toEqual([
      'web1',
      'web2',
    ]);
    expect(await api.get('/api/search/lookup?m=cpu{host=*,dc=east}&limit=1')).toMatchObject({
      results: [{ metric: 'cpu', tags: { host: 'web1' } }],
      totalResults: 2,
    });
    expect(await api.get('/api/aggregators')).toEqual(expect.arrayContaining(['zimsum', 'none']));
    expect(await api.get('/api/config/filters')).toHaveProperty('regexp.description');
  });

  it.each([
    ['m=sum:cpu', 'start: is missing'],
    ['start=0&m=sum:absent', "No such name for 'metrics': 'absent'"],
    ['start=0&m=total:cpu', 'No such aggregation function'],
    ['start=0&m=sum:1m-avg-linear:cpu', 'downsample: '],
    ['start=0&m=sum:cpu{host=regexp([)}', 'is not valid'],
    ['start=yesterday&m=sum:cpu', 'is not a time'],
    ['start=0&m=sum:cpu&delete=true', 'delete: is not supported'],
  ])('refuses %s', async (query, message) => {
    expect(await api.send('GET', `/api/query?${query}`)).toMatchObject({
      status: 400,
      body: { error: { code: 400, message: expect.stringContaining(message) } },
    });
  });
});

describe('exports', () => {
  it('joins several selections, with each series once', async () => {
    await api.post(
      '/write',
      ['a,at=x', 'a,at=y', 'b,at=x', 'b,at=y'].map((name) => `joined_${name} value=1`).join('\n'),
    );
    const one = (metric: string, at: string) =>
      JSON.stringify({ metric: `joined_${metric}`, tags: { at } });
    const text = await api.get(
      `export?format=opentsdb&select=${one('a', 'x')}&also=${one('b', 'y')}&also=${one('a', 'x')}`,
    );
    expect(text).toMatch(/^joined_a \d+ 1 at=x\njoined_b \d+ 1 at=y\n$/);
  });

  const NAMES: [string, Tags][] = [
    ['=cmd|calc', { 'a=b': '"q", \'r\'\\', 'größe %41': 'x\ny 🌊' }],
    ["'quoted", {}],
    [' padded, "twice" ', { '#': '?' }],
    ['two\nlines', {}],
    ['NULL', {}],
    ['?', {}],
    ['put', {}],
    ['#1', {}],
  ];
  const TIMES = [-62e12, -1500, 0, 250, 5e9 + 1, T, T + 1, 9e12 + 1];
  const VALUES = [-9999, 0.1 + 0.2, 1e21, 5e-324, -1.5, 1234.567, 0, 1.7976931348623157e308];
  const stored = async () => (await api.get('readings?tag=set=odd')).series;

  it.each(['csv', 'parquet', 'arff', 'txt'])(
    'a .%s file imports back to the same',
    async (extension) => {
      const points = NAMES.flatMap(([metric, tags]) =>
        TIMES.map((t, i) => ({
          metric,
          tags: { ...tags, set: 'odd' },
          timestamp: Math.abs(t) < 2 ** 32 ? t / 1000 : t,
          value: VALUES[i],
        })),
      );
      await api.post('/api/put', points);
      const before = await stored();
      expect(before.map(({ t }) => t)).toEqual(NAMES.map(() => TIMES));

      const dir = await mkdtemp(join(tmpdir(), 'stillwell-export-'));
      onTestFinished(() => rm(dir, { recursive: true }));
      const file = join(dir, `odd.${extension}`);
      expect(await cli('export', file, '-t', 'set=odd')).toMatchObject({ code: 0 });
      await api.call('DELETE', 'readings?tag=set=odd');
      expect(await stored()).toEqual([]);
      await api.post('imports', await readFile(file));
      expect(await stored()).toEqual(before);
    },
  );

  it('gives a spreadsheet no formula, and keeps units', async () => {
    await api.post(
      'imports',
      'time,metric,tags,value,unit\n2024-06-01T00:00:00Z,@sum,{},-2,=1+1\n',
    );
    expect(await api.get('export?metric=@sum')).toBe(
      `time,metric,tags,value,unit,flags\r\n2024-06-01T00:00:00.000Z,"'@sum",{},-2,"'=1+1",\r\n`,
    );
  });
});

describe('deletion', () => {
  it.each([
    '',
    'from=0',
    'select={}',
    'select={"tags":{}}',
    'metric=',
    'metrics=cpu',
    'select={"metric":"cpu","tags":{"__proto__":"x"}}',
  ])('refuses to delete by "%s"', async (query) => {
    expect((await api.send('DELETE', `readings?${query}`)).status).toBe(400);
  });

  it('deletes a range only when told to', async () => {
    await put('ph', {}, [0, 1], [60, 2], [120, 3]);
    const args = ['delete', '-m', 'ph', '--from', `${T + MINUTE}`, '--to', `${T + 2 * MINUTE}`];
    expect((await cli(...args, '--dry-run')).stdout).toContain(
      'would delete 1 reading in 1 series',
    );
    expect(await cli(...args)).toMatchObject({ code: 1, stderr: expect.stringContaining('--yes') });
    expect((await api.readings('ph'))?.v).toEqual([1, 2, 3]);
    expect((await cli(...args, '--yes')).stdout).toBe('Deleted 1 reading in 1 series.\n');
    expect((await api.readings('ph'))?.v).toEqual([1, 3]);
  });

  it("closes a deleted series' alerts, misses it no more, and watches it again when it is back", async () => {
    const write = (station: string, value: number) =>
      api.post('/api/put', { metric: 'flow', tags: { station }, timestamp: Date.now(), value });
    const alerts = async () =>
      (await api.get('alerts')).alerts.map(
        ({ tags, rule, state }) => `${tags.station} ${rule} ${state}`,
      );
    const select = { metric: 'flow' };
    await api.post('rules', { name: 'high', select, when: { above: 5 }, for: '0s' });
    await api.post('rules', { name: 'quiet', select, when: { silent: '1s' } });
    await write('gone', 9);
    await until('the alert', async () => (await alerts()).includes('gone high firing'));
    await api.call('DELETE', 'readings?tag=station=gone');
    await write('kept', 1);
    await until('the silence', async () => (await alerts()).includes('kept quiet firing'));
    // On a slow machine, it was also missed before it was deleted.
    const open = async () => (await alerts()).filter((alert) => /firing|pending/.test(alert));
    await until('its alerts to close', async () => (await open()).join() === 'kept quiet firing');
    expect(await alerts()).toContain('gone high resolved');
    expect((await api.get('series?metric=flow')).total).toBe(1);

    await write('gone', 9);
    expect((await api.get('series?metric=flow')).total).toBe(2);
    await until('the new alert', async () => (await alerts()).includes('gone high firing'));
  });

  it('applies retention, which is off until it is set', async () => {
    const points = [40, 1].map((days) => ({
      metric: 'debug',
      timestamp: Date.now() - days * DAY,
      value: days,
    }));
    await api.post('/api/put', points);
    const policy = { metric: 'debug', keep: '30d' };
    expect(await api.call('PUT', 'retention', { ...policy, dryRun: true })).toMatchObject({
      readings: 1,
    });
    expect(await api.get('retention')).toEqual({ retention: [] });
    expect(await cli('retention', 'set', 'debug', '30d', '--yes')).toMatchObject({ code: 0 });
    await until(
      'the old reading to go',
      async () => (await api.readings('debug'))?.v.join() === '1',
    );
    const [{ id }] = (await api.get('retention')).retention;
    expect(await cli('retention', 'delete', `${id}`)).toMatchObject({ code: 0 });
    expect(await api.get('retention')).toEqual({ retention: [] });
  });

  it("asks before a policy's deletion leaves its metric to a shorter one", async () => {
    await api.post('/api/put', { metric: 'log.kept', timestamp: Date.now() - 40 * DAY, value: 1 });
    await api.call('PUT', 'retention', { metric: 'log.kept', keep: '365d' });
    await api.call('PUT', 'retention', { metric: { glob: 'log.*' }, keep: '30d' });
    const [{ id }] = (await api.get('retention')).retention;
    expect(await cli('retention', 'delete', `${id}`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('would delete 1 reading in 1 series'),
    });
    expect((await api.get('retention')).retention).toHaveLength(2);
    expect(await api.call('DELETE', `retention/${id}`)).toMatchObject({ readings: 1 });
    expect((await api.get('retention')).retention).toHaveLength(1);
  });
});
