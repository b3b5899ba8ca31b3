// From an HTTP write to a subscriber. Each test states everything sent, so an extra message fails it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Api, until } from './support/api.js';
import { startInbox } from './support/receivers.js';
import { RISE, Site, calm } from './support/site.js';
import { BIN, cleanEnvironment, startStillwell } from './support/stillwell.js';

let api: Api;
let inbox: Awaited<ReturnType<typeof startInbox>>;
let settings: Record<string, string>;
const sites: Site[] = [];

beforeAll(async () => {
  inbox = await startInbox();
  settings = { STILLWELL_WEBHOOK_ALLOW: '127.0.0.1', STILLWELL_SMTP_URL: inbox.url };
  api = new Api(await startStillwell({ env: { ...settings, STILLWELL_AUTO_RANK: 'false' } }));
});

afterAll(async () => {
  await api?.server.stop();
  for (const site of sites) site.close();
  await inbox.close();
});

async function openSite(name: string) {
  const site = new Site(api, name);
  sites.push(site);
  return { site, hook: await site.subscribe() };
}

/** A site whose station `mill` has a calm past and a rule. */
async function watchedSite(name: string, fields?: object) {
  const { site, hook } = await openSite(name);
  await site.importHistory();
  return { site, hook, rule: await site.addRule(fields) };
}

async function subscribeMail({ name }: Site) {
  const to = `${name}@stillwell.test`;
  await api.post('subscriptions', {
    match: { tags: { site: name } },
    channel: { type: 'email', to },
    groupWait: '1s',
  });
  return () => inbox.mailTo(to);
}

describe.concurrent('verdicts', () => {
  it('records a one-reading spike as a glitch, and sends nothing', async () => {
    const { site, hook } = await watchedSite('spike');
    const mails = await subscribeMail(site);

    await site.report([5.1, 410]);
    await api.settle();
    expect(await site.alerts()).toMatchObject([{ state: 'pending', verdict: null }]);

    await site.report(calm(3));
    await api.settle();
    const alerts = await site.alerts();
    expect(alerts).toMatchObject([
      { state: 'suppressed', verdict: 'glitch', value: 410, notifiedAt: null },
    ]);
    expect(alerts[0].reasons.join('; ')).toMatch(/held.*jumped 40\d/);
    expect([...hook.heard(), ...mails()]).toEqual([]);
  });

  it('sends one firing and one resolved message for a sustained rise', async () => {
    const { site, hook } = await watchedSite('rise', { severity: 'critical' });
    const mails = await subscribeMail(site);

    await site.report([...RISE, 38, 36, 30, ...calm(6)]);
    await api.settle();

    const [alert] = await site.alerts();
    const labels = {
      alertname: 'rise',
      metric: 'turbidity',
      severity: 'critical',
      verdict: 'event',
      site: 'rise',
      station: 'mill',
    };
    const message = (status: string, endsAt: string) => ({
      version: '4',
      groupKey: expect.any(String),
      truncatedAlerts: 0,
      status,
      receiver: `subscription-${hook.id}`,
      groupLabels: { alertname: 'rise', verdict: 'event' },
      commonLabels: labels,
      commonAnnotations: expect.any(Object),
      externalURL: api.server.url,
      alerts: [
        {
          status,
          labels,
          annotations: expect.objectContaining({
            description: alert.reasons.join('; '),
            verified: 'true',
          }),
          startsAt: new Date(site.timeOf(RISE.indexOf(28))).toISOString(),
          endsAt,
          generatorURL: `${api.server.url}/alerts/${alert.id}`,
          fingerprint: hook.bodies()[0].alerts[0].fingerprint,
        },
      ],
    });
    expect(hook.bodies()).toEqual([
      message('firing', '0001-01-01T00:00:00Z'),
      message('resolved', new Date(alert.endedAt!).toISOString()),
    ]);
    expect(mails().map(({ subject }) => subject)).toEqual([
      '[critical] Event: turbidity{site=rise, station=mill} is above 25',
      '[critical] Resolved: turbidity{site=rise, station=mill} was above 25',
    ]);
    expect(mails()[0].text).toContain(alert.reasons[0]);
  });

  it('sends one late message for an event that was over when it arrived', async () => {
    const { site, hook } = await watchedSite('late');
    await site.upload([...RISE, ...calm(6)]);
    await api.settle();
    expect(hook.bodies()).toMatchObject([
      { status: 'resolved', commonAnnotations: { late: 'true' } },
    ]);
  });

  it('pages nobody for an import, but learns from it', async () => {
    const { site, hook } = await openSite('import');
    await site.addRule();
    await site.importHistory([...calm(100), ...RISE, ...calm(100), 8, 12, 16, 20, 24]);
    await api.settle();
    expect(await site.alerts()).toEqual([]);

    // Only the imported approach can make this first live reading believable.
    await site.report([28]);
    await api.settle();
    expect(await site.alerts()).toMatchObject([{ state: 'firing', verified: true }]);
    expect(hook.heard()).toEqual(['firing event mill']);
  });

  it('reports a sensor fault only to those who ask, and once for all rules', async () => {
    const { site, hook } = await watchedSite('fault');
    await site.addRule({ name: 'fault, second', when: { above: 100 } });
    const technician = await site.subscribe({ verdicts: ['sensor-fault'] });

    await site.report([5.1, -9999, -9999]);
    await api.settle();
    await site.addRule({ name: 'fault, added meanwhile', when: { above: 200 } });
    await site.report([-9999, ...calm(5)]);
    await api.settle();

    expect(technician.heard()).toEqual(['firing sensor-fault mill', 'resolved sensor-fault mill']);
    expect(technician.bodies()[0].commonLabels.check).toBe('sentinel');
    expect(hook.heard()).toEqual([]);
  });

  it('believes a jump that a linked station saw first, even if that reports last', async () => {
    const { site, hook } = await openSite('link');
    const source = (station: string) => ({ site: 'link', station });
    for (const station of ['weir', 'mill', 'pond']) await site.importHistory(undefined, station);
    await api.post('links', {
      upstream: source('weir'),
      downstream: source('mill'),
      travelTime: '1h',
    });
    await site.addRule({
      select: { metric: 'turbidity', tags: { site: 'link', station: ['mill', 'pond'] } },
    });

    for (const station of ['mill', 'pond']) await site.report([...calm(4), 300], station);
    await api.settle();
    expect(hook.heard()).toEqual([]);

    await site.upload([320, 325, 318, 322, 319], 'weir');
    await until('the confirmation', () => hook.requests.length > 0);
    await api.settle();
    expect(hook.heard()).toEqual(['firing event mill']);
    expect(hook.bodies()[0].commonAnnotations.description).toContain('upstream');
  });

  it('raises one alert for a silent source, which retiring ends', async () => {
    const { site, hook } = await openSite('silence');
    const tags = { site: 'silence', station: 'mill' };
    await site.addRule({ select: { tags: { site: 'silence' } }, when: { silent: '1s' } });
    await api.post('/write', 'sonde,site=silence,station=mill turbidity=5,level=40,ph=7');

    await until('the silence', () => hook.requests.length > 0);
    await api.post('sources/retire', { tags });
    await until('its end', () => hook.requests.length > 1);
    await api.settle();

    expect(hook.heard()).toEqual(['firing event mill', 'resolved event mill']);
    expect(await site.alerts()).toMatchObject([
      { reasons: [expect.stringContaining('the whole source'), 'the source was retired'] },
    ]);
  });

  it('pages nobody for imported readings that a logger then sends again', async () => {
    const { site, hook } = await openSite('resent');
    const history = [...calm(50), ...RISE];
    await site.importHistory(history);
    await site.addRule();
    const lines = history.map(
      (value, i) =>
        `turbidity,site=resent,station=mill value=${value} ${site.timeOf(i - history.length)}`,
    );
    await api.post('/write?precision=ms', lines.join('\n'));
    await api.settle();
    expect([hook.heard(), await site.alerts()]).toEqual([[], []]);
  });

  it('tells a subscriber to any one series of a source that falls silent', async () => {
    const site = new Site(api, 'silent-ph');
    const hook = await site.subscribe({ metric: 'sonde_ph' });
    await site.addRule({ select: { tags: { site: site.name } }, when: { silent: '1s' } });
    await api.post('/write', 'sonde,site=silent-ph,station=mill turbidity=5,ph=7,level=40');

    await until('the silence', () => hook.requests.length > 0).finally(() => site.close());
    expect(hook.heard()).toEqual(['firing event mill']);
  });

  it('decides live as a backtest does, and a backtest never looks ahead', async () => {
    const { site } = await watchedSite('replay');
    const spill = [300, 305, 298, 303, 301, 297, 304, 299, 302, 306];
    await site.report([...calm(3), 410, ...calm(6), ...RISE, ...calm(12), 90, 95]);
    await site.report([...calm(8), -9999, ...calm(6), ...spill, ...calm(10)]);
    await api.settle();

    const backtest = (to?: number) =>
      api.rows({ kind: 'backtest', rule: site.rule(), from: site.start, to });
    const rows = await backtest();
    // Live messages go by our clock, and a backtest's by the readings' own.
    const decision = (row) => ({ ...row, notifiedAt: row.notifiedAt && expect.any(Number) });
    expect(rows.map(({ verdict }) => verdict)).toEqual([
      'glitch',
      'event',
      'glitch',
      'sensor-fault',
      'event',
    ]);
    expect(await site.alerts()).toMatchObject(rows.map(decision));

    for (const to of [site.timeOf(17), site.timeOf(32), site.timeOf(50)]) {
      const cut = await backtest(to);
      const ended = (all) => all.filter(({ endedAt }) => (endedAt ?? Infinity) < to);
      const sent = (all) => all.map((row) => row.notifiedAt).filter((at) => (at ?? Infinity) < to);
      expect(ended(cut)).toEqual(ended(rows));
      expect(sent(cut)).toEqual(sent(rows));
    }
  });
});

describe.concurrent('changing rules', () => {
  it('closes the alerts of a deleted rule', async () => {
    const { site, hook, rule } = await watchedSite('deleted');
    await site.importHistory(undefined, 'pond');
    await site.report(RISE);
    await site.report([410], 'pond');
    await api.settle();

    await api.call('DELETE', `rules/${rule.id}`);
    const isClosed = async () => (await site.alerts()).every(({ endedAt }) => endedAt !== null);
    await until('the alerts to close', isClosed);
    await api.settle();

    expect(hook.heard()).toEqual(['firing event mill', 'resolved event mill']);
    expect((await site.alerts()).map(({ state }) => state)).toEqual(
      expect.arrayContaining(['resolved', 'suppressed']),
    );
  });

  it('ends an alert under the labels it began with, though its rule was edited', async () => {
    const { site, hook, rule } = await watchedSite('edited');
    await site.report(RISE);
    await api.settle();
    await api.call('PUT', `rules/${rule.id}`, site.rule({ name: 'renamed', severity: 'info' }));
    await site.report([38, ...calm(6)]);
    await api.settle();

    expect(hook.heard()).toEqual(['firing event mill', 'resolved event mill']);
    const [firing, resolved] = hook.bodies();
    expect(resolved.commonLabels).toEqual(firing.commonLabels);
  });

  it('keeps a rule set in step with a file, and leaves other rules alone', async () => {
    const site = new Site(api, 'sets');
    const rule = (name: string, above = 25) => site.rule({ name, when: { above } });
    const apply = async (path: string, rules: object[]) =>
      (await api.call('PUT', `rule-sets/${path}`, { rules })).changes;
    const stored = async () =>
      (await api.get('rules')).rules.filter(({ select }) => select.tags.site === 'sets');
    await site.addRule({ name: 'c' });
    await apply('theirs', [rule('c')]);
    await apply('ours', [rule('a'), rule('b'), rule('c')]);
    const before = await stored();

    const wanted = [rule('a'), rule('b', 30), rule('d')];
    const diff = await apply('ours?dryRun=true', wanted);
    expect(diff).toMatchObject([
      { action: 'keep', name: 'a', fields: [] },
      {
        action: 'update',
        fields: [{ field: 'when', before: { above: 25 }, after: { above: 30 } }],
      },
      { action: 'create', name: 'd' },
      { action: 'delete', name: 'c' },
    ]);
    await expect(apply('ours', [rule('e'), rule('e')])).rejects.toThrow('is used twice');
    expect(await stored()).toEqual(before);

    expect(await apply('ours', wanted)).toEqual(diff);
    expect(await stored()).toMatchObject([
      ...before.slice(0, 3),
      { ...before[3], when: { above: 30 } },
      { name: 'd', set: 'ours' },
    ]);
  });
});

// These come last: whatever a takeover sent again for the sites above would show in the totals.
describe('losing and adding processes', () => {
  const deliveries = async () => (await api.get('deliveries')).deliveries.length;

  it('keeps a hold through kill -9, and ends it by the clock', async () => {
    const before = await deliveries();
    const { site, hook } = await watchedSite('crash', { maxHold: '8s' });
    await site.report([5.1, 410]);
    const held = await until('the hold', async () => (await site.alerts())[0]);
    process.kill(api.server.pid('alerts'), 'SIGKILL');
    expect(held.state).toBe('pending');

    await until('the hold to expire', () => hook.requests.length > 0);
    await api.settle();
    expect(await site.alerts()).toMatchObject([{ id: held.id, state: 'firing', verified: false }]);
    expect(hook.heard()).toEqual(['firing event mill']);
    expect(await deliveries()).toBe(before + 1);
  });

  it('judges a backlog by the rules and retirements as they stood', async () => {
    const { site, hook, rule } = await watchedSite('backlog');
    await site.addRule({ name: 'quiet', select: { metric: 'rain' }, when: { silent: '1s' } });
    await site.report([5.1]);
    await api.settle();

    process.kill(api.server.pid('alerts'), 'SIGSTOP');
    try {
      await site.report(RISE);
      await api.call('PUT', `rules/${rule.id}`, site.rule({ when: { above: 1000 } }));
      await site.report([40, ...calm(6)]);
      await api.post('/write', 'rain,site=backlog,station=gone value=0');
      await api.post('sources/retire', { tags: { site: 'backlog', station: 'gone' } });
    } finally {
      process.kill(api.server.pid('alerts'), 'SIGCONT');
    }
    // A later silence, so that a false one would have come first.
    await api.post('/write', 'rain,site=backlog,station=marker value=0');
    await until('the marker', () => hook.heard().includes('firing event marker'));
    await api.settle();

    expect(hook.heard()).toEqual([
      'firing event mill',
      'resolved event mill',
      'firing event marker',
    ]);
  });

  it('shares partitions with a second process, and sends nothing twice', async () => {
    const before = await deliveries();
    const { site, hook } = await openSite('pair');
    await site.addRule();
    const stations = Array.from({ length: 24 }, (_, i) => `s${i}`);
    const uploadAll = (values: number[]) =>
      Promise.all(stations.map((station) => site.upload(values, station)));
    const shares = async () => {
      const owners = await api.sql(
        'SELECT count(*) FROM log_cursors WHERE lease_owner IS NOT NULL GROUP BY lease_owner',
      );
      return owners.map(({ count }) => count).join();
    };
    await uploadAll(calm(30));

    const { databaseUrl, redisUrl } = api.server;
    const second = spawn(process.execPath, [join(BIN, '../../../alerts/src/main.js')], {
      env: { ...cleanEnvironment(), ...settings, DATABASE_URL: databaseUrl, REDIS_URL: redisUrl },
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    const exited = once(second, 'exit');
    try {
      await uploadAll(RISE);
      await until('an even split', async () => (await shares()) === '4,4');
      await uploadAll(calm(12));
      await uploadAll(RISE);
      await api.settle();
    } finally {
      second.kill();
      await exited;
    }
    await uploadAll(calm(12));
    await api.settle();

    for (const station of stations) {
      expect(hook.heard().filter((line) => line.endsWith(` ${station}`))).toEqual(
        ['firing', 'resolved', 'firing', 'resolved'].map((state) => `${state} event ${station}`),
      );
    }
    expect(await deliveries()).toBe(before + hook.requests.length);
  });
});
