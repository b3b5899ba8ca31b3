// The write protocols and imports, as agents and scripts meet them.
import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { text as readAll } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { compressSync } from 'snappy';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { CONNECTOR_LIMITS, LIMITS } from '#domain';
import { freePort } from '../apps/cli/src/up/ports.js';
import { Api, until } from './support/api.js';
import { findPeer } from './support/peers.js';
import { startPrometheus } from './support/prometheus.js';
import { encodeWriteRequest, timeSeries } from './support/remote-write.js';
import { startStillwell } from './support/stillwell.js';

let api: Api;
let telnetPort: number;
beforeAll(async () => {
  telnetPort = await freePort();
  const env = { STILLWELL_AUTO_RANK: 'false', STILLWELL_TELNET_PORT: String(telnetPort) };
  api = new Api(await startStillwell({ env }));
});
afterAll(() => api?.server.stop());

const upTo = (count: number) => Array.from({ length: count }, (_, i) => i);
const GZIP = { 'content-encoding': 'gzip' };
const post = (path: string, body: unknown, headers?: Record<string, string>) =>
  api.send('POST', path, { body, headers });
const point = (metric: string, timestamp: unknown, value: unknown) => ({
  metric,
  timestamp,
  value,
  tags: { host: 'a' },
});

/** Sends the text, and resolves with the answer once the server has closed. */
const telnet = (text: string) => readAll(connect(telnetPort, '127.0.0.1').end(text));
const remoteWrite = (series: object[], headers = {}) =>
  post('/api/v1/write', compressSync(encodeWriteRequest(series)), {
    'content-encoding': 'snappy',
    ...headers,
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

describe('Influx clients', () => {
  it('get 422 from version 2 if part is stored, and 400 if nothing is', async () => {
    const write = (body: string, credentials = api.server.token) =>
      post('/api/v2/write?org=o&bucket=b&precision=us', body, {
        authorization: `Token ${credentials}`,
      });
    expect((await write('v2 value=1 1000', `user:${api.server.token}`)).status).toBe(204);
    expect(await write('v2 value=2 2000\nv2')).toMatchObject({
      status: 422,
      body: { code: 'unprocessable entity', message: expect.stringContaining('line 2') },
    });
    expect(await write('v2')).toMatchObject({ status: 400, body: { code: 'invalid' } });
    expect(await write('v2 value=3', 'wrong')).toMatchObject({
      status: 401,
      body: { code: 'unauthorized' },
    });
    expect((await api.get('readings?metric=v2')).series).toEqual([
      { metric: 'v2', tags: { db: 'b' }, t: [1, 2], v: [1, 2] },
    ]);
  });

  it("may send a point's strings on a line of their own, as Telegraf does", async () => {
    const lines = 'system,host=a uptime=61i 1\nsystem,host=a uptime_format=" 0:01" 1';
    expect((await post('/write', lines)).status).toBe(204);
  });

  it('may send an empty content type, as the Go client does', async () => {
    expect((await post('/write', 'go value=1', { 'content-type': '' })).status).toBe(204);
  });

  it.each(['/write', '/api/v2/write'])(
    'may sign in to %s in the manner of either version',
    async (path) => {
      const { token } = api.server;
      const headers = { authorization: `Token user:${token}` };
      expect((await post(path, 'either value=1', headers)).status).toBe(204);
      const options = { body: 'either value=1', token: null };
      expect((await api.send('POST', `${path}?u=user&p=${token}`, options)).status).toBe(204);
    },
  );

  it('have their probes answered', async () => {
    for (const method of ['GET', 'HEAD']) {
      const { status, headers } = await api.send(method, '/ping', { token: null });
      expect([status, headers.get('x-influxdb-version')]).toEqual([204, '1.8.10']);
    }
    expect(await api.send('GET', '/health', { token: null })).toMatchObject({
      status: 200,
      body: { status: 'pass' },
    });

    const form = { 'content-type': 'application/x-www-form-urlencoded' };
    const create = { body: 'q=CREATE+DATABASE+%22telegraf%22', headers: form, token: null };
    expect(await api.send('POST', `/query?u=me&p=${api.server.token}`, create)).toMatchObject({
      status: 200,
      body: { results: [{ statement_id: 0 }] },
    });
    expect((await api.send('POST', '/query', create)).status).toBe(401);
    expect((await api.send('GET', '/query?q=show+databases')).status).toBe(200);
    expect(await api.send('GET', '/query?q=DROP+DATABASE+telegraf')).toMatchObject({
      status: 400,
      body: { error: expect.stringContaining('only CREATE DATABASE') },
    });
  });
});

describe('remote write', () => {
  it('keeps the good series, and refuses what it cannot read', async () => {
    const good = timeSeries({ __name__: 'remote', job: 'a' }, [1, 1.5], [2, NaN]);
    expect((await remoteWrite([])).status).toBe(204);
    expect(await remoteWrite([good, timeSeries({ job: 'a' }, [1, 1])])).toMatchObject({
      status: 400,
      body: '1 stored, 1 refused: series 2: it has no __name__ label\n',
    });
    expect(await api.readings('remote')).toEqual({ t: [1], v: [1.5] });

    const v2 = { 'content-type': 'application/x-protobuf;proto=io.prometheus.write.v2.Request' };
    expect((await remoteWrite([good], v2)).status).toBe(415);
    expect((await remoteWrite([good], { 'content-encoding': 'zstd' })).status).toBe(415);
    expect((await post('/api/v1/write', 'up 1')).status).toBe(400);
    // Five bytes that claim to hold a gigabyte.
    expect((await post('/api/v1/write', Buffer.of(0x80, 0x80, 0x80, 0x80, 4))).status).toBe(413);
  });

  it.skipIf(!findPeer('prometheus'))('takes all that Prometheus sends of itself', async () => {
    const address = await startPrometheus(api, { metadata_config: { send_interval: '500ms' } });
    const latest = async (name: string) =>
      (await api.readings(`prometheus_remote_storage_${name}_total`))?.v.at(-1);
    await until(
      'Prometheus to report on its sending',
      async () => (await latest('samples')) && latest('metadata'),
    );
    expect([await latest('samples_failed'), await latest('metadata_failed')]).toEqual([0, 0]);
    const [up] = (await api.get('readings?metric=up')).series;
    expect([up.tags, up.v[0]]).toEqual([{ instance: address, job: 'self' }, 1]);
  });
});

describe('telnet', () => {
  it('is silent on success, and answers a line for anything else', async () => {
    const lines = upTo(20_000).map((i) => `put wire ${17e8 + i} ${i} host=a\r\n`);
    expect(await telnet(lines.join(''))).toBe('');
    expect((await api.readings('wire'))?.v).toEqual(upTo(20_000));
    expect(
      (await telnet('put cut 1 x\nversion\nstats\nput cut 1 1\nput cut 2 2')).split('\n'),
    ).toEqual([
      'put: illegal argument: value is not a finite number: "x"',
      expect.stringContaining('Stillwell'),
      expect.stringMatching(/^unknown command: "stats"/),
      'error: the last line has no newline, and was not stored',
      '',
    ]);
    expect((await api.readings('cut'))?.v).toEqual([1]);
  });

  it('loses no good line of a sender that closes without reading our complaints', async () => {
    const lines = upTo(20_000).map((i) => `put deaf ${17e8 + i} ${i % 500 ? i : 'NaN'} host=a\n`);
    const socket = connect(telnetPort, '127.0.0.1');
    socket.write(lines.join(''), () => socket.destroy());
    await until('every good line', async () => (await api.readings('deaf'))?.v.length === 19_960);
  });

  it('answers version on a connection that stays open, as tcollector needs', async () => {
    const socket = connect(telnetPort, '127.0.0.1');
    socket.write('version\n');
    expect(String(await once(socket, 'data'))).toContain('Stillwell');
    socket.destroy();
  });

  it('takes nothing from a browser, nor an endless line', async () => {
    expect(await telnet('POST / HTTP/1.1\r\nHost: a\r\n\r\nput forged 1 1\n')).toContain(
      'not HTTP',
    );
    expect(await api.readings('forged')).toBeUndefined();
    expect(await telnet('x'.repeat(64 * 1024 + 1))).toContain('longer than');
  });
});

describe('the Faro collector', () => {
  const origin = 'https://shop.example';
  const measured = (type: string, values: object) => ({
    meta: { app: { name: 'claimed' } },
    measurements: [{ type, values, timestamp: '2001-01-01T00:00:00.000Z' }],
  });
  const collect = (body: unknown, key?: string, headers = {}) =>
    api.send('POST', '/collect', {
      body,
      token: null,
      headers: { origin, ...(key && { 'x-api-key': key }), ...headers },
    });
  const addApp = (name: string) =>
    api.post('connectors', { type: 'faro', name, origins: [`${origin}/`] });
  const stored = async (app: string) => (await api.get(`readings?tag=app=${app}`)).series;

  it('stores measurements and counts of errors, at our time and under the name of the key', async () => {
    const { key } = await addApp('shop');
    const preflight = await api.send('OPTIONS', '/collect', { token: null, headers: { origin } });
    expect(preflight.status).toBe(204);
    expect(preflight.headers.get('access-control-allow-headers')).toMatch(
      /content-encoding, x-api-key, x-faro-session-id/,
    );

    const before = Date.now();
    const report = {
      ...measured('web-vitals', { lcp: 812.5, delta: 3 }),
      exceptions: [{}, {}],
      logs: [{}],
    };
    const { status, headers } = await collect(gzipSync(JSON.stringify(report)), key, GZIP);
    expect([status, headers.get('access-control-allow-origin')]).toEqual([202, '*']);
    const series = await stored('shop');
    expect(series).toMatchObject([
      { metric: 'browser_errors', v: [2] },
      { metric: 'browser_web_vitals_lcp', v: [812.5] },
    ]);
    expect(series[0].t[0]).toBeGreaterThanOrEqual(before);
  });

  it('needs a credential, and a key opens nothing else', async () => {
    const { id, key } = await addApp('guarded');
    const { token: reader } = await api.post('tokens', { name: 'reader', scopes: ['read'] });
    const body = measured('custom', { a: 1 });
    const statuses = async (...answers) => (await Promise.all(answers)).map(({ status }) => status);
    expect(
      await statuses(
        collect(body),
        collect(body, api.server.token),
        collect(body, key, { origin: 'https://other.example' }),
        api.send('POST', '/collect', { body, token: reader }),
        api.send('POST', '/write', { body: 'm value=1', token: key }),
        collect([], key),
      ),
    ).toEqual([401, 401, 403, 403, 401, 400]);
    await api.post(`connectors/${id}/pause`);
    expect((await collect(body, key)).status).toBe(401);
    expect([await stored('guarded'), await stored('claimed')]).toEqual([[], []]);

    expect((await post('/collect', body)).status).toBe(202);
    expect(await stored('claimed')).toMatchObject([{ metric: 'browser_custom_a' }]);
  });

  it("stores a signed-in person's reports as our own app's, whatever their role", async () => {
    const person = { name: 'vera', password: 'a long enough password' };
    await api.post('accounts', { ...person, role: 'viewer' });
    const { token } = await api.post('sessions', person);
    const body = measured('chart', { draw_ms: 12 });
    expect((await api.send('POST', '/collect', { body, token })).status).toBe(202);
    expect(await stored('stillwell')).toMatchObject([{ metric: 'browser_chart_draw_ms', v: [12] }]);
  });

  it('holds a key to its number of series and its rate', async () => {
    const { key } = await addApp('flood');
    const junk = (type: string) =>
      measured(type, Object.fromEntries(upTo(1000).map((i) => [i, i])));
    await Promise.all(['a', 'b', 'c'].map((type) => collect(junk(type), key)));
    await collect(measured('web-vitals', { cls: 0.1 }), key);
    const metrics = (await stored('flood')).map(({ metric }) => metric);
    expect(metrics).toHaveLength(CONNECTOR_LIMITS.browserMetrics + 1);
    expect(metrics).toContain('browser_web_vitals_cls');

    await api.sql('UPDATE rate_limits SET used = $1', [CONNECTOR_LIMITS.reportsPerSenderMinute]);
    const answer = await collect(junk('a'), key);
    expect([answer.status, answer.headers.get('retry-after')]).toEqual([
      429,
      expect.stringMatching(/^\d+$/),
    ]);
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
    const { status, body } = await post('imports?strict=true', file);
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
    let patient: Promise<string>;
    process.kill(supervisor, 'SIGSTOP');
    try {
      process.kill(pid('postgres'), 'SIGQUIT');
      await until('the outage', async () => (await writeOne()).status !== 204);
      patient = telnet('put patient 1 1\n');
      for (const { status, headers, body } of [
        await writeOne(),
        await post('/api/put', point('outage', 2, 2)),
        await post('/api/v2/write', 'outage value=2'),
        await remoteWrite([timeSeries({ __name__: 'outage' }, [2, 2])]),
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
    // Telnet has no way to ask for a resend, so it waits.
    expect([await patient, await api.readings('patient')]).toEqual(['', { t: [1000], v: [1] }]);
  });
});
