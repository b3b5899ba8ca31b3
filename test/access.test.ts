// Who may do what, and what a server with default settings keeps to itself.
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { STATUS_CODES } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { LIMITS } from '#domain';
import { Api, until } from './support/api.js';
import { startReceiver } from './support/receivers.js';
import { startStillwell } from './support/stillwell.js';

/** `GET,POST a b` is four routes. A path without a leading slash is under /api/v1. */
const routesOf = (lines: string) =>
  lines
    .trim()
    .split('\n')
    .flatMap((line) => {
      const [methods, ...paths] = line.trim().split(' ');
      return methods
        .split(',')
        .flatMap((method) =>
          paths.map((path) => `${method} ${path[0] === '/' ? '' : '/api/v1/'}${path}`),
        );
    });

const PUBLIC = routesOf(`
  GET /healthz /readyz /ping /health residents/sources sessions/current
  GET,POST /subscribe /confirm/{token} /unsubscribe/{token} /answer/{token}
  POST sessions residents/subscriptions
  OPTIONS /collect`);
const WRITE = routesOf(`
  POST /write /api/v2/write /api/put /collect write imports imports/preview copies copies/{id}/pages copies/{id}/check
  GET,POST /query`);
const READ = routesOf(`
  GET /metrics /api/openapi.json /api/search/lookup /api/aggregators /api/config/filters /api/version
  GET,POST /api/query /api/suggest
  POST query
  GET status readings chart export series metrics tags tags/{name} retention mappings mappings/{name}
  GET labels reviews reviews/{id} runs runs/{id} runs/{id}/rows runs/{id}/states schedules schedules/{id}
  GET models models/{name} models/{name}/versions rules rules/{id} presets
  GET overview alerts alerts/{id} alerts/{id}/timeline sources links silences
  GET sources/health queues runs/{id}/stages
  DELETE sessions/current`);
const OPERATE = routesOf(`
  PUT,DELETE mappings/{name} schedules/{id} rules/{id}
  POST labels reviews reviews/{id}/undo runs runs/{id}/retry runs/{id}/cancel tables/train tables/classify
  POST schedules schedules/{id}/pause schedules/{id}/resume schedules/{id}/run
  POST rules alerts/{id}/acknowledge alerts/{id}/overrule sources/retire links silences visits
  PUT rule-sets/{name} sources/location
  DELETE labels labels/{id} runs/{id} models/{name} links/{id} silences/{id}`);
const OWN = routesOf(`
  GET,POST subscriptions
  GET,PATCH,DELETE subscriptions/{id}
  GET subscriptions/{id}/stream deliveries
  POST subscriptions/{id}/test deliveries/{id}/resend
  GET,PATCH me`);
/** Routes that the OpenAPI document does not describe. */
const UNLISTED = [
  'GET /api/openapi.json',
  'GET /admin/queues',
  'GET /admin/queues/queue/map',
  'GET /admin/queues/api/queues',
  'GET /admin/queues/api/redis/stats',
  'GET /admin/queues/static/favicon.ico',
  'PUT /admin/queues/api/queues/map/pause',
];

let api: Api;
const secrets: string[] = [];

async function newToken(...scopes: string[]) {
  const created = await api.post('tokens', { name: scopes.join(), scopes });
  secrets.push(created.token);
  return created;
}

const basic = (token: string) => ({ authorization: `Basic ${btoa(`anyone:${token}`)}` });

beforeAll(async () => {
  api = new Api(await startStillwell({ env: { STILLWELL_LOG_LEVEL: 'debug' } }));
});
afterAll(() => api?.server.stop());

describe('tokens', () => {
  it('open exactly the routes of their scopes or role', async () => {
    const { paths } = await api.get('/api/openapi.json');
    const described = Object.entries<object>(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
    );
    // Signing out comes last.
    const isSignOut = (route: string) => Number(route === 'DELETE /api/v1/sessions/current');
    const routes = [...described, ...UNLISTED].sort((a, b) => isSignOut(a) - isSignOut(b));
    const openTo = async (token: string | null, refusal: number) => {
      const open = [];
      for (const route of routes) {
        const [method, path] = route.split(' ');
        const { status } = await api.send(method, path.replace(/{\w+}/, '999999'), { token });
        expect(status, route).toBeLessThan(500);
        if (status !== refusal && status !== 401) open.push(route);
      }
      return open.sort();
    };
    const scoped = async (...scopes: string[]) => openTo((await newToken(...scopes)).token, 403);

    expect(await openTo(null, 401)).toEqual(PUBLIC.toSorted());
    expect(await openTo('sw_unknown', 401)).toEqual(PUBLIC.toSorted());
    expect(await scoped('write')).toEqual([...PUBLIC, ...WRITE].sort());
    expect(await scoped('read')).toEqual([...PUBLIC, ...READ].sort());
    expect(await scoped('read', 'write')).toEqual([...PUBLIC, ...READ, ...WRITE].sort());
    expect(await scoped('operate')).toEqual([...PUBLIC, ...OPERATE].sort());
    expect(await scoped('admin')).toEqual(routes.toSorted());

    const signedIn = async (role: string) => {
      const { password } = await api.post('accounts', { name: role, role });
      const { token } = await api.post('sessions', { name: role, password });
      secrets.push(password, token);
      return openTo(token, 403);
    };
    // Any account may report what its browser measures.
    expect(await signedIn('viewer')).toEqual([...PUBLIC, ...READ, ...OWN, 'POST /collect'].sort());
    expect(await signedIn('operator')).toEqual(
      [...PUBLIC, ...READ, ...OWN, ...WRITE, ...OPERATE].sort(),
    );
    expect(await signedIn('admin')).toEqual(routes.toSorted());
  });

  it("come in each form that agents send, but in a query only on Influx's route", async () => {
    const { token } = await newToken('read', 'write');
    const write = async (query: string, headers?: Record<string, string>) =>
      (await api.send('POST', `/write${query}`, { body: 'm value=1', token: null, headers }))
        .status;
    expect(await write('', { authorization: `Token ${token}` })).toBe(204);
    expect(await write('', basic(token))).toBe(204);
    expect(await write(`?u=anyone&p=${token}`)).toBe(204);
    expect((await api.send('GET', `status?p=${token}`, { token: null })).status).toBe(401);
    expect(await write('', { ...basic(token), 'sec-fetch-site': 'cross-site' })).toBe(403);
  });

  it('are stored hashed, shown once, and can be revoked', async () => {
    const { id, token } = await newToken('read');
    const rows = await api.sql(`SELECT encode(hash, 'hex') AS hash, t::text FROM tokens t`);
    expect(rows.map(({ hash }) => hash)).toContain(
      createHash('sha256').update(token).digest('hex'),
    );
    expect(JSON.stringify([rows, await api.get('tokens')])).not.toContain(token);

    expect((await api.send('GET', 'status', { token })).status).toBe(200);
    await api.call('DELETE', `tokens/${id}`);
    expect((await api.send('GET', 'status', { token })).status).toBe(401);
  });
});

it('records sign-ins and changes, without their secrets', async () => {
  const password = 'correct horse battery';
  const url = 'mqtt://ops:open-sesame@127.0.0.1:1';
  const { id } = await api.post('accounts', { name: 'ida', role: 'admin', password });
  const { token } = await api.post('sessions', { name: 'Ida', password });
  secrets.push(password, token, 'open-sesame');
  await api.send('POST', 'connectors', { token, body: { name: 'broker', url } });
  await api.send('DELETE', 'readings?metric=gone', { token });
  await api.send('GET', 'accounts', { token });
  await api.call('DELETE', `accounts/${id}`);

  const { audit } = await api.get('audit?limit=5');
  const ida = { who: 'ida', accountId: id, address: '127.0.0.1' };
  expect(audit.toReversed()).toMatchObject([
    {
      accountId: null,
      action: 'Create an account',
      details: "name: 'ida', role: 'admin', password: '…'",
      madeId: id,
    },
    { ...ida, action: 'Sign in', status: 201 },
    { ...ida, request: 'POST /api/v1/connectors', status: 400 },
    { ...ida, request: 'DELETE /api/v1/readings', details: "metric: 'gone'", status: 200 },
    { request: `DELETE /api/v1/accounts/${id}`, status: 204 },
  ]);
  const everything = JSON.stringify(await api.get('audit'));
  expect(secrets.filter((secret) => everything.includes(secret))).toEqual([]);
  expect((await api.get(`audit?limit=1&before=${audit[0].id}`)).audit).toEqual([audit[1]]);
});

it('serves Bull Board to a browser that signs in', async () => {
  const challenge = await api.send('GET', '/admin/queues', { token: null });
  expect(challenge.headers.get('www-authenticate')).toMatch(/^Basic/);

  const open = (path: string) =>
    api.send('GET', path, { token: null, headers: basic(api.server.token) });
  const page = await open('/admin/queues');
  const [, script] = /<script[^>]* src="([^"]+)"/.exec(page.body)!;
  expect((await open(`/admin/queues/${script}`)).headers.get('content-type')).toMatch(/javascript/);
  const { queues } = (await open('/admin/queues/api/queues')).body;
  expect(queues.map(({ name }) => name)).toEqual(['pack', 'map', 'reduce']);
});

it('keeps webhooks off loopback unless that is allowed', async ({ onTestFinished }) => {
  const { url, requests, close } = await startReceiver();
  onTestFinished(close);
  const channel = { type: 'webhook', url: url.replace('//', '//ops:sesame@') };
  expect(await api.send('POST', 'subscriptions', { body: { channel } })).toMatchObject({
    status: 400,
    body: { detail: expect.stringContaining('STILLWELL_WEBHOOK_ALLOW') },
  });

  // As if it had been made while the setting allowed it.
  secrets.push('sesame', btoa('signing secret'));
  await api.post('subscriptions', { channel: { type: 'stream' } });
  await api.sql('UPDATE subscriptions SET channel = $1, secret = $2', [
    channel,
    `whsec_${secrets.at(-1)}`,
  ]);
  await api.post('rules', { name: 'r', select: { metric: 'hot' }, when: { above: 1 }, for: '0s' });
  await api.post('/write', 'hot value=2');
  await api.settle();
  expect((await api.get('deliveries')).deliveries).toMatchObject([
    { state: 'failed', error: expect.stringContaining('private address') },
  ]);
  expect(requests).toEqual([]);
});

it('checks the address that a name resolves to, as it connects', async ({ onTestFinished }) => {
  const { url, requests, close } = await startReceiver();
  onTestFinished(close);
  const channel = { type: 'webhook', url: url.replace('127.0.0.1', 'localhost') };
  expect((await api.send('POST', 'subscriptions', { body: { channel } })).status).toBe(400);

  // As if the name had led elsewhere when it was checked.
  const { id } = await api.post('subscriptions', { channel: { type: 'stream' } });
  await api.sql('UPDATE subscriptions SET channel = $1 WHERE id = $2', [channel, id]);
  expect(await api.post(`subscriptions/${id}/test`)).toMatchObject({
    state: 'failed',
    error: expect.stringContaining('localhost is a private address'),
  });
  expect(requests).toEqual([]);
});

it.each([
  ['GET', 'nowhere', undefined, 404, 'nowhere'],
  ['GET', 'rules/999999', undefined, 404, 'There is no rule 999999'],
  ['GET', 'rules/one', undefined, 400, 'id: '],
  ['GET', 'rules/%zz', undefined, 400, '%zz'],
  ['GET', 'readings?from=noon', undefined, 400, 'from: must be epoch milliseconds'],
  ['GET', 'readings?metrc=m', undefined, 400, 'metrc'],
  ['POST', 'rules', undefined, 400, 'body'],
  ['POST', 'rules', '{"name":', 400, 'not valid JSON'],
  ['POST', 'rules', { name: 'r', select: {}, when: { above: '1' } }, 400, 'when.above'],
  ['POST', 'rules', { name: 'r', when: { above: 1 } }, 400, 'select: is missing'],
  ['POST', 'rules', ' '.repeat(LIMITS.jsonBytes + 1), 413, '1 MiB'],
  ['POST', 'rules', '{"select": {"tags": {"__proto__": "x"}}}', 400, '__proto__'],
  ['POST', 'runs', { kind: 'guess' }, 400, 'kind'],
  ['POST', 'subscriptions', { channel: { type: 'email', to: 'a@b.test' } }, 400, 'SMTP_URL'],
  ['PUT', `rule-sets/${'n'.repeat(LIMITS.nameLength + 1)}`, { rules: [] }, 400, 'name: '],
  ['DELETE', 'tokens/1', undefined, 409, 'STILLWELL_TOKEN'],
])('answers bad request %# with an RFC 9457 problem', async (method, path, sent, code, detail) => {
  const { status, headers, body } = await api.send(method, path, { body: sent });
  expect(body).toEqual({
    type: 'about:blank',
    title: STATUS_CODES[code],
    status: code,
    detail: expect.stringContaining(detail),
  });
  expect(status).toBe(code);
  expect(headers.get('content-type')).toMatch(/^application\/problem\+json/);
});

it('counts its work in /metrics', async () => {
  const written = async () =>
    Number(/^stillwell_readings_written_total (\d+)$/m.exec(await api.get('/metrics'))![1]);
  const before = await written();
  await api.post('/write', 'counted a=1,b=2');
  expect(await written()).toBe(before + 2);

  const metrics = await api.get('/metrics');
  expect(metrics).toContain('stillwell_processes{service="alerts"} 1');
  expect(metrics).toContain('stillwell_jobs{queue="map",state="waiting"}');
  expect(metrics).toContain('stillwell_http_request_seconds_count{route="/write",status="204"}');
});

it('logs JSON, with none of the secrets used above', async () => {
  const { data, token, databaseUrl, redisUrl } = api.server;
  const log = await until('the failed delivery to be logged', async () => {
    const text = await readFile(join(data, 'stillwell.log'), 'utf8');
    return text.includes('private address') && text;
  });
  for (const line of log.split('\n').slice(0, -1)) expect(JSON.parse(line)).toHaveProperty('msg');
  const passwords = [databaseUrl, redisUrl].map((url) => new URL(url).password);
  expect([token, ...passwords, ...secrets].filter((secret) => log.includes(secret))).toEqual([]);
});
