// Each channel, against a server that enforces its limits, and the commands that set them up.
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { describe, expect, it } from 'vitest';
import { until } from './support/api.js';
import { runCli } from './support/cli.js';
import { startReceiver } from './support/receivers.js';
import { startNtfy, startPagerDuty, startSlack } from './support/services.js';
import { calm } from './support/site.js';
import { Town } from './support/town.js';

const town = new Town({ env: { STILLWELL_LOG_LEVEL: 'debug' } });

/** Long, and full of what each channel might take for markup. */
const nasty = (i: number) => `${i}<!channel>&<img/src=x>${'水🌊'.repeat(200)}`;
const CROWD = Array.from({ length: 120 }, (_, i) => nasty(i));

/** A test message, one alert, a crowd of them in the follow-up, and the end of them all. */
async function outage(
  name: string,
  channel: object,
  sent: () => number,
  meanwhile = async (_alertId: number) => {},
) {
  const { api } = town;
  const site = await town.site(name, { severity: 'critical' });
  const { id } = await api.post('subscriptions', {
    match: { rule: name },
    channel,
    groupWait: '4s',
  });
  expect(await api.post(`subscriptions/${id}/test`)).toMatchObject({ type: 'test', state: 'sent' });
  const before = sent();
  await site.report([...calm(2), 30], nasty(-1));
  await until('the first message', () => sent() > before);
  await site.now(30, ...CROWD);
  await until('the follow-up', () => sent() > before + 1);
  await meanwhile((await site.alert()).id);
  await site.now(5, nasty(-1), ...CROWD);
  await api.settle();
}

describe.concurrent('channels', () => {
  it('pushes to ntfy', async ({ onTestFinished }) => {
    const ntfy = await startNtfy('tk_secret1');
    onTestFinished(ntfy.close);
    await outage(
      'ntfy',
      { type: 'ntfy', url: `${ntfy.origin}/secret2`, token: 'tk_secret1' },
      () => ntfy.accepted.length,
    );
    expect(ntfy.refusals).toEqual([]);
    expect(ntfy.accepted).toMatchObject([
      { topic: 'secret2', title: 'Test message from Stillwell' },
      {
        title: expect.stringMatching(/^Unconfirmed event: /),
        priority: 5,
        actions: [{ label: 'Acknowledge' }, { label: 'Open in Stillwell' }],
      },
      { title: 'ntfy: 120 firing' },
      { title: 'ntfy: 121 resolved', priority: 3 },
    ]);
  });

  it('posts to Slack, a second apart', async ({ onTestFinished }) => {
    const slack = await startSlack();
    onTestFinished(slack.close);
    await outage(
      'slack',
      { type: 'slack', url: `${slack.origin}/services/secret3` },
      () => slack.accepted.length,
    );
    expect(slack.refusals).toEqual([]);
    expect(slack.accepted.map(({ text }) => text)).toEqual([
      'Test message from Stillwell',
      expect.stringContaining('&lt;!channel&gt;&amp;'),
      'slack: 120 firing',
      'slack: 121 resolved',
    ]);
  });

  it('rings PagerDuty once for an incident, and tells it of the answer and the end', async ({
    onTestFinished,
  }) => {
    const pager = await startPagerDuty('secret4');
    onTestFinished(pager.close);
    await outage(
      'pager',
      { type: 'pagerduty', routingKey: 'secret4', url: pager.origin },
      () => pager.accepted.length,
      async (id) => {
        expect(pager.pages()).toEqual(['resolve', 'trigger']);
        await town.api.post('silences', { alertId: id, untilResolved: true });
        await town.api.post(`alerts/${id}/acknowledge`);
        await until('the answer', () => pager.pages()[1] === 'acknowledge');
      },
    );
    expect([pager.refusals, pager.pages()]).toEqual([[], ['resolve', 'resolve']]);
    expect(pager.accepted.map(({ event_action }) => event_action).join(' ')).toBe(
      'trigger resolve trigger trigger acknowledge resolve',
    );
  });

  it('mails text and HTML, with the reasons and a chart', async () => {
    const to = 'crowd@stillwell.test';
    await outage('mail', { type: 'email', to }, () => town.inbox.mailTo(to).length);
    const mails = town.inbox.mailTo(to);
    expect(mails.map(({ subject }) => subject!.slice(0, 29))).toEqual([
      '[info] Test message from Stil',
      '[critical] Unconfirmed event:',
      '[critical] mail: 120 firing',
      '[critical] mail: 121 resolved',
    ]);
    const { text, html, attachments } = mails[1];
    const [{ reasons }] = (await town.api.get('alerts')).alerts
      .filter(({ rule }) => rule === 'mail')
      .reverse();
    for (const part of [text, html])
      expect([part.includes(reasons[0]), part.includes('/answer/')]).toEqual([true, true]);
    expect(html.match(/<img[^>]{15}/g)).toEqual(['<img src="cid:chart']);
    const { width, data } = PNG.sync.read(attachments.find(({ cid }) => cid === 'chart')!.content);
    expect([width, new Set(new Uint32Array(Uint8Array.from(data).buffer)).size]).toEqual([560, 3]);
    for (const station of CROWD) expect(mails[2].text).toContain(station);
  });

  it('streams events, and resumes from Last-Event-ID', async () => {
    const { api } = town;
    const site = await town.site('stream');
    const reader = await town.person('Sam', 'viewer');
    const { id } = (
      await reader.send('POST', 'subscriptions', {
        match: { rule: 'stream' },
        channel: { type: 'stream' },
      })
    ).body;
    async function listen(headers = {}) {
      const stop = new AbortController();
      const url = `${api.server.url}/api/v1/subscriptions/${id}/stream`;
      const response = await fetch(url, {
        headers: { authorization: `Bearer ${reader.token}`, ...headers },
        signal: stop.signal,
      });
      expect(response.headers.get('content-type')).toBe('text/event-stream');
      let text = '';
      const ended = (async () => {
        for await (const part of response.body!.pipeThrough(new TextDecoderStream())) text += part;
      })().catch(() => {});
      const events = () =>
        [...text.matchAll(/^id: (\d+)\ndata: (.*)\n\n/gm)].map(([, id, data]) => ({
          id,
          ...JSON.parse(data),
        }));
      return {
        ended,
        stop: () => stop.abort(),
        take: (count: number) => until('events', () => events().length >= count && events()),
      };
    }

    const first = await listen();
    await api.post(`subscriptions/${id}/test`);
    await site.report([30]);
    const seen = await first.take(2);
    first.stop();
    await site.report([5, 31]);
    await api.settle();
    const second = await listen({ 'last-event-id': seen[1].id });
    await site.report([6]);
    expect(
      [...seen, ...(await second.take(3))].map(
        ({ groupLabels, status }) => `${groupLabels.alertname} ${status}`,
      ),
    ).toEqual([
      'Stillwell test firing',
      'stream firing',
      'stream resolved',
      'stream firing',
      'stream resolved',
    ]);

    await reader.send('DELETE', 'sessions/current');
    await second.ended;
  });

  it('says why a test failed, and does not retry it', async ({ onTestFinished }) => {
    const { url, requests, close } = await startReceiver((response) =>
      response.writeHead(403).end('secret5 is wrong'),
    );
    onTestFinished(close);
    const { id } = await town.api.post('subscriptions', {
      match: { rule: 'none' },
      channel: { type: 'webhook', url: `${url}?key=secret5` },
    });
    expect(await town.api.post(`subscriptions/${id}/test`)).toMatchObject({
      state: 'failed',
      error: 'The receiver answered 403',
    });
    expect(requests).toMatchObject([
      { path: '/hook?key=secret5', raw: expect.stringContaining('Stillwell test') },
    ]);
  });

  it('is all within reach of the command', async ({ onTestFinished }) => {
    const { api } = town;
    const site = await town.site('cli');
    const hook = await startReceiver();
    const config = await mkdtemp(join(tmpdir(), 'stillwell-test-'));
    onTestFinished(() => (hook.close(), rm(config, { recursive: true })));
    const env = { STILLWELL_URL: api.server.url, STILLWELL_DATA: config, XDG_CONFIG_HOME: config };
    const as = (more: object) => async (line: string, input?: string) => {
      const { code, stdout, stderr } = await runCli(
        line.split(' '),
        { ...env, ...more },
        undefined,
        input,
      );
      return code === 0 ? stdout : `failed: ${stderr}`;
    };
    const [admin, own] = [as({ STILLWELL_TOKEN: api.server.token }), as({})];

    const [, password] = /now: (\S+)/.exec(await admin('accounts add lee --role operator'))!;
    expect(await own('login lee', `${password}\n`)).toContain('Signed in as lee, operator');
    expect(
      await own('me --timezone Europe/Oslo --quiet-hours 22:00-7:00 --except warning'),
    ).toContain('22:00-07:00, except warning');
    await own('sources locate site=cli station=mill --at -33.9,151.2');
    const { id } = JSON.parse(
      await own(`subscriptions add --json --webhook ${hook.url} --near -33.9,151.21,2`),
    );
    await own(`subscriptions edit ${id} --rule cli --remind-every 4h`);
    expect(await own('subscriptions')).toMatch(
      /rule cli, within 2 km of -33.9, 151.21, events +reminds every 4h/,
    );
    expect(await own(`subscriptions test ${id}`)).toContain('got through');

    expect(await own('silences add --for 1h')).toMatch(/failed: .*--everything/);
    const visit = JSON.parse(await own('visit site=cli --for 1h --json'));
    await site.now(30, 'mill');
    const alert = await site.alert();
    await town.why(alert.id, id, /site visit/);
    expect(await own(`alerts why ${alert.id}`)).toMatch(/no +site visit \d+ by lee/);
    await own(`silences end ${visit.id}`);
    await until('the alert', () => hook.requests.length === 2);
    await own(`alerts ack ${alert.id} --comment here`);
    expect(await own(`alerts overrule ${alert.id} glitch`)).toContain('is suppressed, as glitch');
    expect(await own(`alerts --rule-id ${alert.ruleId}`)).toMatch(/glitch \(by lee\) +lee/);
    expect(await admin('residents on --source site=cli,station=mill -m turbidity')).toContain(
      'On, at /subscribe',
    );
    await own('logout');
    expect(await own('me')).toMatch(/^failed: /);
  });
});

it("shows and logs none of those channels' secrets", async () => {
  const { api } = town;
  const log = await readFile(join(api.server.data, 'stillwell.log'), 'utf8');
  expect(log).toContain('The receiver answered 403');
  const shown = await Promise.all(
    ['subscriptions', 'deliveries', 'alerts/1/timeline'].map((path) => api.get(path)),
  );
  expect(JSON.stringify([shown, log]).match(/secret\d|whsec_|\/answer\/\d/g)).toBeNull();
});
