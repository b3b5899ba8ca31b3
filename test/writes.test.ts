// The write protocols and imports, as agents and scripts meet them.
import { once } from 'node:events';
import { request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { LIMITS } from '#domain';
import { Api, until } from './support/api.js';
import { startStillwell } from './support/stillwell.js';

let api: Api;
beforeAll(async () => {
  api = new Api(await startStillwell({ env: { STILLWELL_AUTO_RANK: 'false' } }));
});
afterAll(() => api?.server.stop());

const GZIP = { 'content-encoding': 'gzip' };
const post = (path: string, body: unknown, headers?: Record<string, string>) =>
  api.send('POST', path, { body, headers });
const point = (metric: string, timestamp: unknown, value: unknown) => ({
  metric,
  timestamp,
  value,
  tags: { host: 'a' },
});

describe('Influx lines', () => {
  it('stores fields as metrics, and db as a tag', async () => {
    const line = String.raw`sonde,station=Mill\ Bridge value=1.5,ph=7i,ok=t,note="x" 1700000000123456789`;
    expect(await post('/write?db=river&rp=autogen', line)).toMatchObject({ status: 204, body: '' });

    const tags = { db: 'river', station: 'Mill Bridge' };
    const { series } = await api.get('readings?tag=db=river');
    expect(series.toSorted((a, b) => a.metric.localeCompare(b.metric))).toEqual([
      { metric: 'sonde', tags, t: [1700000000123], v: [1.5] },
      { metric: 'sonde_ok', tags, t: [1700000000123], v: [1] },
      { metric: 'sonde_ph', tags, t: [1700000000123], v: [7] },
    ]);
  });

  it('keeps the good lines, and names the bad ones with their causes', async () => {
    const lines = ['part value=1 1', 'part value=NaN 2', '', 'part value=3 3', 'part'];
    const { status, body } = await post('/write?precision=s', lines.join('\n'));
    expect(status).toBe(400);
    expect(body.error).toMatch(
      /^partial write: unable to parse line 2: .*not a finite number.*; line 5: .*no fields$/,
    );
    expect(await api.readings('part')).toEqual({ t: [1000, 3000], v: [1, 3] });
  });

  it('refuses a field that would collide with another', async () => {
    await api.post('/write?precision=s', 'disk_io time=1 1');
    const { status, body } = await post('/write?precision=s', 'disk io_time=2 1');
    expect(status).toBe(400);
    expect(body.error).toMatch(/^unable to parse line 1: .*"disk_io_time"/);
    expect(await api.readings('disk_io_time')).toEqual({ t: [1000], v: [1] });
  });

  it('takes resends harmlessly, and lets the last write win', async () => {
    for (const last of [2, 2, 9])
      await api.post('/write?precision=ms', `again value=1 -5\nagain value=${last} 7`);
    expect(await api.readings('again')).toEqual({ t: [-5, 7], v: [1, 9] });
    expect((await api.get('readings?metric=again&from=-5&to=7')).series[0].t).toEqual([-5]);
  });
});

describe('OpenTSDB points', () => {
  it('takes an object or an array, in seconds or milliseconds', async () => {
    expect((await post('/api/put', point('put', 1700000000, '1.5'))).status).toBe(204);
    expect((await post('/api/put', [point('put', 1700000000250, 2)])).status).toBe(204);
    expect(await api.readings('put')).toEqual({ t: [1700000000000, 1700000000250], v: [1.5, 2] });
  });

  it('keeps the good points, and reports as much as was asked', async () => {
    const points = [point('mixed', 1, 1), point('mixed', 2, 'NaN')];
    const error = 'point 2: value is not a finite number: "NaN"';
    const answer = async (query: string, body = points) => {
      const answered = await post(`/api/put${query}`, body);
      return [answered.status, answered.body];
    };
    expect(await answer('')).toEqual([
      400,
      { error: { code: 400, message: `1 stored, 1 refused: ${error}` } },
    ]);
    expect(await answer('?summary')).toEqual([400, { success: 1, failed: 1 }]);
    expect(await answer('?summary', [points[0]])).toEqual([200, { success: 1, failed: 0 }]);
    expect(await answer('?details=false')).toEqual([
      400,
      { success: 1, failed: 1, errors: [{ datapoint: points[1], error }] },
    ]);
    expect(await api.readings('mixed')).toEqual({ t: [1000], v: [1] });
  });
});

describe.each([
  { path: '/write', good: 'zipped_lines value=4 1000000000', metric: 'zipped_lines' },
  { path: '/api/put', good: JSON.stringify(point('zipped_put', 1, 4)), metric: 'zipped_put' },
])('the body of $path', ({ path, good, metric }) => {
  const errorBody = (code: number, text: string) => {
    const message = expect.stringContaining(text);
    return { status: code, body: { error: path === '/write' ? message : { code, message } } };
  };

  it('may be gzipped, under any content type', async () => {
    const headers = { ...GZIP, 'content-type': 'application/x-www-form-urlencoded' };
    expect((await post(path, gzipSync(good), headers)).status).toBe(204);
    expect(await api.readings(metric)).toEqual({ t: [1000], v: [4] });
  });

  it("is refused in the protocol's own error form", async () => {
    expect(await post(path, gzipSync(good).subarray(0, -6), GZIP)).toMatchObject(
      errorBody(400, 'gzip'),
    );
    expect(await post(path, good, { 'content-encoding': 'br' })).toMatchObject(
      errorBody(415, 'br'),
    );
    expect(await api.send('POST', path, { body: good, token: null })).toMatchObject(
      errorBody(401, 'token'),
    );
  });

  it('has a size limit, which compression does not get around', async () => {
    const tooLarge = Buffer.alloc(LIMITS.writeBytes + 1, '\n');
    const bomb = Buffer.concat(Array(100).fill(gzipSync(tooLarge)));
    expect(await post(path, tooLarge)).toMatchObject(errorBody(413, '32 MiB'));
    expect(await post(path, bomb, GZIP)).toMatchObject(errorBody(413, '32 MiB'));
  });
});

describe('imports', () => {
  const csv = (metric: string, ...values: (number | string)[]) =>
    [`time,${metric}`, ...values.map((value, i) => `1969-12-31T23:0${i}:00Z,${value}`)].join('\n');

  it('stores a gzipped file and reports on it', async () => {
    const file = gzipSync(csv('flow', 1.5, 'gone', 2));
    expect(await post('imports?missing=gone&tag=station=mill', file, GZIP)).toMatchObject({
      status: 201,
      body: { readings: 2, missing: 1, series: [{ metric: 'flow', tags: { station: 'mill' } }] },
    });
    expect(await api.readings('flow')).toEqual({ t: [-3_600_000, -3_480_000], v: [1.5, 2] });
  });

  it('stores nothing of a file that goes wrong at its end', async () => {
    const rows = Array.from({ length: 150_000 }, (_, i) => `${1.6e9 + i},${i}`);
    const file = ['timestamp,spoiled', ...rows, 'yesterday,1', '1700000000,2'].join('\n');
    const { status, body } = await post('imports', file);
    expect(status).toBe(400);
    expect(body.detail).toMatch(/150,?002/);
    expect(await api.readings('spoiled')).toBeUndefined();
  });

  it('changes stored values only with overwrite', async () => {
    await api.post('imports', csv('stage', 1, 2));
    await api.post('imports', csv('stage', 1, 2, 3));
    const { status, body } = await post('imports', csv('stage', 1, 5, 3, 4));
    expect(status).toBe(409);
    expect(body.detail).toMatch(/from 2 to 5.*--tag.*--overwrite/);
    expect((await api.readings('stage'))?.v).toEqual([1, 2, 3]);

    await api.post('imports?overwrite=true', csv('stage', 1, 5, 3, 4));
    expect((await api.readings('stage'))?.v).toEqual([1, 5, 3, 4]);
  });
});

describe('trouble', () => {
  const writeOne = () => post('/write', 'probe value=1');
  const recovery = () => until('a write to work', async () => (await writeOne()).status === 204);

  it('answers 503 while too much is in flight, and then recovers', async () => {
    const nearlyFull = gzipSync(Buffer.alloc(LIMITS.writeBytes - 1, '\n'));
    const unfinished = Array.from({ length: 4 }, () => {
      const headers = { ...GZIP, authorization: `Bearer ${api.server.token}` };
      const upload = request(`${api.server.url}/write`, { method: 'POST', headers });
      upload.on('error', () => {}).write(nearlyFull);
      return upload;
    });
    const [refusal] = await Promise.any(unfinished.map((upload) => once(upload, 'response')));
    for (const upload of unfinished) upload.destroy();

    expect(refusal).toMatchObject({ statusCode: 503, headers: { 'retry-after': '1' } });
    // This fits only once the abandoned uploads have given back their room.
    const full = gzipSync(Buffer.alloc(LIMITS.writeBytes, '\n'));
    await until('room', async () => (await post('/write', full, GZIP)).status === 204);
  });

  it('answers 503 while Postgres is down, and then recovers', async () => {
    const { pid } = api.server;
    await api.post('/write?precision=s', 'outage value=1 1');
    const { token } = await api.post('tokens', { name: 'not yet cached', scopes: ['write'] });

    // A paused supervisor cannot bring Postgres back before we have looked.
    const supervisor = pid('supervisor');
    process.kill(supervisor, 'SIGSTOP');
    try {
      process.kill(pid('postgres'), 'SIGQUIT');
      await until('the outage', async () => (await writeOne()).status !== 204);
      for (const { status, headers, body } of [
        await writeOne(),
        await post('/api/put', point('outage', 2, 2)),
        await api.send('POST', '/write', { body: 'outage value=2', token }),
        await post('imports', 'time,outage\n2020-01-01T00:00:00Z,1'),
        await api.send('GET', 'readings'),
        await api.send('GET', '/readyz'),
      ]) {
        expect([status, headers.get('retry-after')]).toEqual([503, '1']);
        // Telegraf drops its data on these phrases, whatever the status.
        expect(JSON.stringify(body)).not.toMatch(/partial write|unable to parse/);
      }
      expect((await api.send('GET', '/healthz')).status).toBe(200);
    } finally {
      process.kill(supervisor, 'SIGCONT');
    }
    await recovery();
    expect(await api.readings('outage')).toEqual({ t: [1000], v: [1] });
  });

  it('loses no acknowledged reading to kill -9 under load', async () => {
    const BATCH = 50;
    const acknowledged: number[] = [];
    let next = 0;
    let isLoading = true;
    const senders = Array.from({ length: 8 }, async () => {
      while (isLoading) {
        const times = Array.from({ length: BATCH }, () => next++);
        const lines = times.map((t) => `ledger,host=h${t % 20} value=${t} ${t}`);
        const answer = await post('/write?precision=ms', lines.join('\n')).catch(() => sleep(100));
        if (answer?.status === 204) acknowledged.push(...times);
      }
    });
    const progress = () => {
      const goal = acknowledged.length + 100 * BATCH;
      return until('more writes', () => acknowledged.length >= goal);
    };
    try {
      await progress();
      process.kill(api.server.pid('ingest-api'), 'SIGKILL');
      await progress();
    } finally {
      isLoading = false;
      await Promise.all(senders);
    }

    expect(acknowledged.length).toBeLessThan(next);
    const { series } = await api.get('readings?metric=ledger');
    const stored = new Map(series.flatMap(({ t, v }) => t.map((time, i) => [time, v[i]])));
    expect(acknowledged.filter((t) => stored.get(t) !== t)).toEqual([]);
  });
});
