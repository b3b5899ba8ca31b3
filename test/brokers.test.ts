// Connectors, against mosquitto and librdkafka's mock broker.
import { connectAsync } from 'mqtt';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { leaseConnectors } from '#storage';
import { Api, until } from './support/api.js';
import { startKafka, startMosquitto } from './support/brokers.js';
import { runCli } from './support/cli.js';
import { findPeer } from './support/peers.js';
import { startStillwell } from './support/stillwell.js';

let api: Api;
beforeAll(async () => {
  api = new Api(await startStillwell({ env: { STILLWELL_AUTO_RANK: 'false' } }));
});
afterAll(() => api?.server.stop());

const cli = (args: string[], env = {}) =>
  runCli(['connectors', ...args], {
    STILLWELL_URL: api.server.url,
    STILLWELL_TOKEN: api.server.token,
    ...env,
  });
const statusWhen = (id: number, isReached: (status) => unknown) =>
  until(`the status of connector ${id}`, async () => {
    const { status } = await api.get(`connectors/${id}`);
    if (isReached(status)) return status;
    throw new Error(JSON.stringify(status));
  });
const seriesOf = async (metric: string) => (await api.get(`readings?metric=${metric}`)).series;
const upTo = (count: number) => Array.from({ length: count }, (_, i) => i);

describe.skipIf(!findPeer('mosquitto'))('MQTT', () => {
  let broker;
  let id: number;
  const template = 'river/{station}/{metric}';
  const settings = () => ({
    type: 'mqtt',
    name: 'field',
    url: broker.url,
    topics: [template],
    username: 'logger',
  });

  async function publish(messages: [topic: string, payload: unknown][], options = {}) {
    const client = await connectAsync(broker.url);
    await Promise.all(
      messages.map(([topic, payload]) =>
        client.publishAsync(topic, String(payload), { qos: 1, ...options }),
      ),
    );
    await client.endAsync();
  }

  beforeAll(async () => {
    broker = await startMosquitto();
    await publish([['river/mill/stale', 4]], { retain: true });
    const args = [
      'add',
      'mqtt',
      'field',
      '--url',
      broker.url,
      '--topic',
      template,
      '--username',
      'logger',
      '--json',
    ];
    ({ id } = JSON.parse((await cli(args, { STILLWELL_BROKER_PASSWORD: 'hunter2' })).stdout));
    await statusWhen(id, ({ connected }) => connected);
  });
  afterAll(() => broker?.stop());

  it('stores each kind of payload, and counts and skips a poison message', async () => {
    await publish([
      ['river/mill/level', '1.5'],
      ['river/mill/level', '{"cut": '],
      ['river/town/sonde', '{"ph": 7.5, "timestamp": 1700000000}'],
      ['river/weir/lines', 'flow value=3 1700000000000000000'],
    ]);
    const status = await statusWhen(id, ({ stored }) => stored === 3);
    expect(status).toMatchObject({
      skipped: 1,
      lastError: expect.stringMatching(/river\/mill\/level.*JSON/),
    });
    expect(await seriesOf('level')).toMatchObject([{ tags: { station: 'mill' }, v: [1.5] }]);
    expect(await seriesOf('sonde_ph')).toMatchObject([
      { tags: { station: 'town' }, t: [17e11], v: [7.5] },
    ]);
    expect(await seriesOf('flow')).toMatchObject([
      { tags: { station: 'weir' }, t: [17e11], v: [3] },
    ]);
    expect(await seriesOf('stale')).toEqual([]);
    expect((await cli([])).stdout).toMatch(/field +mqtt +connected +3 +1 .*Skipped/);
  });

  it('never shows a secret, and keeps it through an edit only for the same broker', async () => {
    const before = await api.get(`connectors/${id}`);
    const edited = await api.call('PUT', `connectors/${id}`, settings());
    expect(edited).toMatchObject({ secrets: ['password'], clientId: before.clientId });
    expect(JSON.stringify([before, edited, await api.get('connectors')])).not.toContain('hunter2');

    const put = (change: object) =>
      api.send('PUT', `connectors/${id}`, { body: { ...settings(), ...change } });
    expect((await put({ url: `${broker.url}/other` })).body.detail).toMatch(
      /^password: must be given again/,
    );
    expect((await put({ url: broker.url.replace('//', '//a:b@') })).body.detail).toMatch(
      /^url: must have no login/,
    );
    expect((await put({ topics: ['river/x{station}'] })).body.detail).toMatch(
      /^topics.0: .*whole level/,
    );
    expect((await api.send('POST', 'connectors', { body: settings() })).status).toBe(409);
    await statusWhen(id, ({ connected }) => connected);
  });

  it('is run by one process at a time', async () => {
    const db = { query: (text, values) => api.sql(text, values) };
    expect(await leaseConnectors(db, crypto.randomUUID(), [])).toEqual([]);
  });

  it('loses nothing while it is paused or the broker is away, even without timestamps', async () => {
    await api.post(`connectors/${id}/pause`);
    await broker.pause();
    await broker.resume();
    await publish(upTo(300).map((i) => ['river/mill/queued', i]));
    await broker.pause();
    await api.post(`connectors/${id}/resume`);
    await statusWhen(
      id,
      ({ connected, lastError }) => !connected && lastError?.includes('ECONNREFUSED'),
    );
    await broker.resume();
    await statusWhen(id, ({ stored }) => stored === 303);
    expect((await api.readings('queued'))?.v).toEqual(upTo(300));
  });

  it('acknowledges only what is committed, so that its successor gets the rest', async () => {
    // A sleeping trigger holds the commit until the process has been killed.
    await api.sql(`
      CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(60); RETURN NEW; END';
      CREATE TRIGGER stall BEFORE INSERT ON write_log FOR EACH ROW EXECUTE FUNCTION stall()`);
    await publish(
      upTo(100).map((i) => ['river/mill/ledger', `{"value": ${i}, "ts": ${17e8 + i}}`]),
    );
    const stalled = `FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()`;
    await until('a commit to stall', async () => (await api.sql(`SELECT ${stalled}`)).length > 0);
    process.kill(api.server.pid('ingest-api'), 'SIGKILL');
    await api.sql(`SELECT pg_terminate_backend(pid) ${stalled}`);
    await api.sql('DROP TRIGGER stall ON write_log; UPDATE connectors SET lease_until = 0');

    await until('every message', async () => (await api.readings('ledger'))?.v.length === 100);
    expect((await api.readings('ledger'))?.v).toEqual(upTo(100));
    await api.call('DELETE', `connectors/${id}`);
  });
});

describe.skipIf(!findPeer('kcat'))('Kafka', () => {
  let kafka;
  let input: number;
  let output: number;
  const published = (topic: string, count: number) =>
    until(`${count} records in ${topic}`, async () => {
      const records = await kafka.consume(topic);
      return records.length >= count && records;
    });

  beforeAll(async () => {
    kafka = await startKafka();
    const brokers = [kafka.address];
    await kafka.produce('depth', [
      '{"metric": "depth", "timestamp": 1700000000, "value": 2, "tags": {"well": "a"}}',
    ]);
    ({ id: output } = await api.post('connectors', { type: 'kafka-out', name: 'out', brokers }));
    ({ id: input } = await api.post('connectors', {
      type: 'kafka-in',
      name: 'in',
      brokers,
      topics: ['depth'],
    }));
  });
  afterAll(() => kafka?.stop());

  it("publishes each reading to its metric's topic, whatever the metric's name", async () => {
    const metrics = ['air.temp', 'air_temp', 'Temp (°C)', '__consumer_offsets'];
    const points = metrics.map((metric, value) => ({
      metric,
      timestamp: 17e11,
      value,
      tags: { host: 'é' },
    }));
    // Of two names that collide, the first to be published keeps its own.
    await api.post('/api/put', points[0]);
    await published('air.temp', 1);
    await api.post('/api/put', points.slice(1));
    await statusWhen(output, ({ stored, backlog }) => stored >= 4 && backlog === 0);

    const { topics } = await api.get(`connectors/${output}/topics`);
    const names = metrics.map((metric) => topics.find((one) => one.metric === metric).topic);
    expect(names.map((name) => name.replace(/-\w{8}$/, '-hash'))).toEqual([
      'air.temp',
      'air_temp-hash',
      'Temp_C_-hash',
      '_consumer_offsets-hash',
    ]);
    for (const [i, name] of names.entries()) expect(await kafka.consume(name)).toEqual([points[i]]);
  });

  it('stores records from the start, skips poison, and never takes back its own output', async () => {
    // The first record, and our copy of it.
    expect(await published('depth', 2)).toContainEqual({
      metric: 'depth',
      timestamp: 17e11,
      value: 2,
      tags: { well: 'a' },
    });
    await kafka.produce(
      'depth',
      ['poison', ...upTo(50).map((i) => `{"device": "d1", "volts": ${i}}`)],
      '-p',
      '0',
      '-z',
      'snappy',
    );
    await published('volts', 50);
    expect(await statusWhen(input, ({ stored }) => stored >= 51)).toMatchObject({
      connected: true,
      stored: 51,
      skipped: 1,
    });
    expect(await seriesOf('volts')).toMatchObject([{ tags: { device: 'd1' }, v: upTo(50) }]);
  });

  it.each(['gzip', 'lz4', 'zstd'])('reads batches in %s', async (codec) => {
    // Enough for several of the codec's blocks.
    const lines = upTo(5000).map((i) => `${codec},well=a value=${i} ${17e8 + i}000000000`);
    await kafka.produce('depth', lines, '-z', codec, '-X', 'linger.ms=100');
    await until('every record', async () => (await api.readings(codec))?.v.length === 5000);
    expect((await api.readings(codec))?.v).toEqual(upTo(5000));
  });

  it('packs while the broker is stalled, and publishes everything afterwards', async () => {
    await statusWhen(output, ({ backlog }) => backlog === 0);
    kafka.child.kill('SIGSTOP');
    await api.post(
      'imports',
      ['timestamp,late', ...upTo(500).map((i) => `${17e8 + i},${i}`)].join('\n'),
    );
    await until('the import to be packed', async () => {
      const [{ packed }] = await api.sql(
        `SELECT sum(count)::int AS packed FROM blocks JOIN series ON id = series_id WHERE metric = 'late'`,
      );
      return packed === 500;
    });
    expect((await api.get(`connectors/${output}`)).status.backlog).toBe(500);
    kafka.child.kill('SIGCONT');
    expect((await published('late', 500)).map(({ value }) => value)).toEqual(upTo(500));

    await api.call('DELETE', `connectors/${output}`);
    expect(await api.sql(`SELECT FROM log_cursors WHERE consumer LIKE 'connector%'`)).toEqual([]);
  });
});
