// An SRE's day in Chromium. The steps share one server and one page, and run in order.
import { readFile } from 'node:fs/promises';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { MINUTE } from '#domain';
import { Api, until } from '../support/api.js';
import { Visitor } from '../support/browser.js';
import { launchChromium } from '../support/chromium.js';
import { runCli } from '../support/cli.js';
import { startInbox, startReceiver } from '../support/receivers.js';
import { type Stillwell, startStillwell } from '../support/stillwell.js';

const HOSTS = Array.from({ length: 30 }, (_, i) => `web-${String(i + 1).padStart(2, '0')}`);
const HISTORY = 120;
const START = Date.now() - (HISTORY + 10) * MINUTE;

let password: string;
let server: Stillwell;
let api: Api;
let browser: Browser;
let sre: Visitor;
let page: Page;
let pager: Awaited<ReturnType<typeof startReceiver>>;
let inbox: Awaited<ReturnType<typeof startInbox>>;

const line = (series: string, step: number, value: number) =>
  `${series} value=${value} ${START + step * MINUTE}`;
const write = (lines: string[]) => api.post('/write?precision=ms', lines.join('\n'));
const calm = (series: string, level: number) =>
  Array.from({ length: HISTORY }, (_, step) =>
    line(series, step, level + 2 * Math.sin(step * step)),
  );
const ramp = (series: string, values: number[]) =>
  values.map((value, i) => line(series, HISTORY + i, value));

const field = (label: string) => page.getByLabel(label, { exact: true }).last();
const row = (text: string) => page.getByRole('row').filter({ hasText: text });
const group = (name: string) => page.getByRole('group', { name, exact: true });
const shownSecret = () => page.getByRole('dialog').getByRole('group').innerText();

async function choose(label: string, text: string, option = text) {
  await page.getByRole('combobox', { name: label, exact: true }).fill(text);
  await sre.click(option, 'option');
  await page.keyboard.press('Tab');
}

async function act(name: string, action: string) {
  await sre.click(`Actions for ${name}`);
  await sre.click(action, 'menuitem');
}

async function submit(button: string) {
  const form = page.getByRole('dialog').locator('form');
  await form.getByRole('button', { name: button, exact: true }).click();
  await form.waitFor({ state: 'detached' });
}

async function cli(words: string) {
  const { stdout, stderr } = await runCli(words.split(' '), {
    STILLWELL_URL: server.url,
    STILLWELL_TOKEN: server.token,
  });
  return stdout + stderr;
}

beforeAll(async () => {
  [pager, inbox, browser] = await Promise.all([startReceiver(), startInbox(), launchChromium()]);
  server = await startStillwell({
    env: { STILLWELL_WEBHOOK_ALLOW: '127.0.0.1', STILLWELL_SMTP_URL: inbox.url },
  });
  api = new Api(server);
  const history = HOSTS.flatMap((host) => [
    ...calm(`cpu,host=${host}`, 30),
    ...calm(`load,host=${host}`, 10),
  ]);
  // A spike for the backtest to hold, and a counter's glitch for a run to fail on.
  await write([...history, line('cpu,host=web-03', 100, 99), line('load,host=web-30', 50, -1)]);
  ({ password } = await api.post('accounts', { name: 'sam', role: 'admin' }));
  sre = await Visitor.arrive(browser, server.url);
  page = sre.page;
  await page.goto((await api.post('sign-in-links', { name: 'sam' })).url);
});

afterAll(async () => {
  await browser?.close();
  await server?.stop();
  pager?.close();
  await inbox?.close();
});

describe("an SRE's day", () => {
  it('writes a rule, and sees its backtest follow the limit', async () => {
    await sre.open('Rules');
    await sre.click('Write a rule', 'link');
    await field('Name').fill('hot cpu');
    await choose('Metric', 'cpu');
    await field('Preset').selectOption('host');
    await field('Limit').fill('100');
    await sre.see('The condition was never met');
    await field('Limit').fill('90');
    await group('Held').getByText('1', { exact: true }).waitFor();
    expect(await group('This rule').innerText()).toContain('0 events');
    expect(await group('A plain threshold').innerText()).toContain('1 event,');
    await sre.see(/^cpu\{host=web-03\}, from/, 'img');
    await sre.inspect('rule');

    await sre.click('Save');
    await row('hot cpu').waitFor();
    await sre.inspect('rules');
    expect((await api.get('rules')).rules).toMatchObject([
      { name: 'hot cpu', select: { metric: 'cpu' }, when: { above: 90 }, preset: 'host' },
    ]);
    expect((await api.get('runs?automatic=false')).runs).toEqual([]);
  });

  it('keeps what the editor does not show when saving a rule', async () => {
    const rule = await api.post('rules', {
      name: 'disks',
      select: { metric: 'disk', tags: { host: { glob: 'db-*' } } },
      when: { forecast: { above: 100, within: '5d', timezone: 'Europe/London' } },
      preset: { disk: { unit: '%' } },
      sensor: { range: { max: 101 } },
      overrides: [{ tags: { host: 'db-1' }, severity: 'critical' }],
    });
    await page.goto(`/rules/${rule.id}`);
    await field('Within').fill('2d');
    await page.getByRole('combobox', { name: 'Metric', exact: true }).fill('mem*');
    await page.keyboard.press('Enter');
    await sre.see('Give either names or one pattern');
    await page.keyboard.press('Tab');
    const { name, select, when } = rule;
    await api.call('PUT', `rules/${rule.id}`, { name, select, when });
    await sre.click('Save');
    await sre.see('Someone has changed this rule');
    await sre.click('Save');
    await row('within 2d').waitFor();
    rule.when.forecast.within = '2d';
    expect(await api.get(`rules/${rule.id}`)).toEqual(rule);
    await act('disks', 'Delete');
    await submit('Delete');
    expect((await api.get('rules')).rules).toHaveLength(1);
  });

  it('subscribes a webhook and sends it a test', async () => {
    await api.post('subscriptions', { name: 'not mine', channel: { type: 'stream' } });
    await sre.open('Settings');
    await sre.click('Subscribe');
    await field('Channel').selectOption('webhook');
    await page.getByRole('textbox', { name: 'URL' }).fill(`${pager.url}?key=1`);
    await page.getByText('Only some series, rules or places').click();
    await choose('Rules', 'hot', 'hot cpu');
    await page.getByText('Reminders and escalation').click();
    await sre.inspect('subscribe');
    await submit('Subscribe');
    await sre.click('Done');

    // An edit must not replace the URL with its masked form.
    await act('Webhook 2', 'Edit');
    await field('Name').fill('pager');
    await submit('Save');
    await sre.click('Send a test');
    await sre.see('The test message was delivered.');
    expect(pager.requests.map(({ path }) => path)).toEqual(['/hook?key=1']);
    expect(await api.get('subscriptions/2')).toMatchObject({
      name: 'pager',
      match: { rule: ['hot cpu'] },
    });
    expect(await row('not mine').count()).toBe(0);
    await sre.click("Everyone's", 'switch');
    await row('not mine').waitFor();
    await sre.inspect('subscriptions');
  });

  it('finds the faulty host and acknowledges it', async () => {
    await write([
      ...ramp('cpu,host=web-27', [40, 52, 64, 76, 88, 95, 97]),
      ...ramp('load,host=web-27', [14, 20, 26, 32, 38, 44, 46]),
    ]);
    await until('the page', () => pager.requests[1]);
    await sre.open('Sources');
    await sre.see('1 to 25 of 3');
    expect(await page.getByRole('row').nth(1).innerText()).toMatch(/host=web-27.*Event/s);
    expect(await cli('sources health --health event')).toMatch(
      /^source.*\nhost=web-27 +event +1 +\d+: cpu above 90 .*\n$/,
    );

    await sre.click('Next sources');
    await row('web-30').waitFor();
    await field('Search sources').fill('WEB-27');
    await sre.see(/^1 source$/);
    await page.reload();
    await sre.click('cpu: Above 90, reached 97 or beyond', 'link');
    await sre.click('Acknowledge');
    await submit('Acknowledge');
    await sre.see(/Acknowledged by sam/);
    expect((await api.get('sources/health?q=web-27')).sources).toMatchObject([
      { lastReadingAt: START + (HISTORY + 6) * MINUTE, worst: { acknowledged: { by: 'sam' } } },
    ]);
  });

  it('follows a failed job to its shard, and retries it', async () => {
    await sre.open('Jobs');
    await sre.click('Start a run');
    await field('Kind').selectOption('classify');
    await choose('Metric', 'load');
    await page.getByText('Further settings').click();
    await field('Other fields of the request, as JSON').fill(
      '{"method": "ratio-bins", "shards": 6}',
    );
    await sre.inspect('start-run');
    await submit('Start');
    await sre.see('Why it failed');
    const [failed] = (await api.get('runs?state=failed')).runs;
    expect(failed.error).toContain('web-30');
    await page
      .getByRole('list', { name: /^Shards of stage/ })
      .getByText('failed')
      .waitFor();
    await sre.inspect('failed-run');
    expect(await cli(`runs stages ${failed.id}`)).toMatch(/shard \d +failed .*web-30/);
    expect(await cli('queues')).toMatch(new RegExp(`map-${failed.id}-.*web-30`));

    await sre.open('Jobs');
    await group('Map').getByText('1 worker').waitFor();
    await row(failed.error).waitFor();
    await sre.inspect('jobs');
    await sre.click('Failed jobs', 'tab');
    await row(failed.error).getByRole('link').click();
    await write([line('load,host=web-30', 50, 10)]);
    await sre.click('Retry');
    await sre.see('Result', 'heading');
    await sre.see(/^(\d+) shards: \1 done$/);
    await sre.inspect('run');
    const download = page.waitForEvent('download');
    await sre.click('Download the rows');
    const csv = await readFile(await (await download).path(), 'utf8');
    expect(csv.trim().split('\n')).toHaveLength(1 + HOSTS.length * HISTORY + 7);
    expect((await page.request.get('/admin/queues')).status()).toBe(200);
  });

  it('sees shards wait for a stopped worker, and cancels their run', async () => {
    const worker = server.pid('map-worker');
    await api.drain('activeRuns');
    process.kill(worker, 'SIGSTOP');
    try {
      const { id } = await api.post('runs', {
        kind: 'score',
        select: { metric: 'cpu' },
        shards: 4,
      });
      await page.goto(`/jobs/${id}`);
      await sre.see('4 shards: 4 waiting');
      const map = (await api.get('queues')).queues.find(({ name }) => name === 'map');
      expect(map.waiting).toBeGreaterThanOrEqual(4);
      expect(map.lagMs).toBeGreaterThan(0);
      await sre.click('Cancel');
      await sre.see('4 shards: 4 skipped');
      expect((await api.get(`runs/${id}`)).state).toBe('cancelled');
    } finally {
      process.kill(worker, 'SIGCONT');
    }
  });

  it('schedules a run, and pauses it', async () => {
    await page.goto('/jobs?tab=schedules');
    await sre.click('Schedule a run');
    await field('Name').fill('nightly');
    await field('How many').fill('5');
    await field('Repeat').selectOption('cron');
    await submit('Save');
    await act('nightly', 'Pause');
    await row('Paused').waitFor();
    await act('nightly', 'Edit');
    await field('Each run covers the last').fill('1d');
    await submit('Save');
    await sre.inspect('schedules');
    expect((await api.get('schedules')).schedules).toMatchObject([
      {
        cron: '0 6 * * *',
        timezone: 'America/Denver',
        window: '1d',
        paused: true,
        run: { kind: 'rank', top: 5 },
      },
    ]);
  });
});

describe('a river', () => {
  it("shows a travelling event's arrival times, and marks a site visit", async () => {
    await write(
      ['weir', 'mill', 'brook', 'intake'].flatMap((name) => calm(`turbidity,station=${name}`, 5)),
    );
    await api.post('rules', {
      name: 'muddy',
      select: { metric: 'turbidity' },
      when: { above: 25 },
      for: '0s',
    });
    for (const [above, below] of [
      ['brook', 'intake'],
      ['mill', 'intake'],
    ])
      await api.post('links', {
        upstream: { station: above },
        downstream: { station: below },
        travelTime: '1h',
      });
    await page.goto('/sources?q=station');
    await sre.click('Link two sources');
    await choose('Upstream', 'weir', 'station=weir');
    await choose('Downstream', 'mill', 'station=mill');
    for (const [label, value] of [
      ['Length (m)', '7200'],
      ['Velocity (m/s)', '1'],
      ['Dispersion (m²/s)', '20'],
    ])
      await field(label).fill(value);
    await submit('Save');

    await write(ramp('turbidity,station=weir', [80, 105]));
    await until(
      'a warning',
      async () => (await api.get('sources/health?health=approaching')).total,
    );
    await act('station=brook', 'Mark a site visit');
    await submit('Mark the visit');
    await row('station=brook').getByText('Site visit').waitFor();
    const stops = page.getByRole('list', { name: 'Linked sources' }).getByRole('listitem');
    await stops.getByText('arrives').waitFor();
    const clock = (minutes: number) =>
      new Date(Math.round(START / MINUTE + HISTORY + minutes) * MINUTE)
        .toLocaleString('sv', { timeZone: 'America/Denver' })
        .slice(0, 16);
    expect(await stops.allInnerTexts()).toEqual([
      expect.stringMatching(`^station=weir[^]*since ${clock(0)}`),
      expect.stringMatching(/^station=mill[^]*arrives .* to .*, peaking near/),
      expect.stringMatching(/^station=brook\s+1 h to station=intake\s*$/),
      expect.stringMatching(`^station=intake[^]*due ${clock(180)}`),
    ]);
    await sre.inspect('sources');
    expect((await api.get('silences')).silences).toMatchObject([
      { visit: true, match: { tags: { station: 'brook' } } },
    ]);
  });
});

describe("an admin's settings", () => {
  it('sets a password and quiet hours', async () => {
    await page.goto('/settings?tab=account');
    await sre.click(/^Quiet hours/, 'switch');
    await field('Sun').uncheck();
    await sre.click('Save');
    await sre.see('Saved.');
    await field('Current password').fill(password);
    for (const label of ['New password', 'The same again'])
      await field(label).fill('a better password');
    await sre.click('Set the password');
    await sre.see('Your password is set.');
    await sre.inspect('account');
    const { account } = await api.post('sessions', { name: 'sam', password: 'a better password' });
    expect(account.quietHours).toMatchObject({
      from: '22:00',
      days: ['mon', 'tue', 'wed', 'thu', 'fri', 'sat'],
    });
  });

  it('makes and revokes a token, and finds that in the audit log', async () => {
    await sre.click('Tokens', 'tab');
    await sre.click('Create a token');
    await page.getByRole('textbox', { name: 'Name' }).fill('telegraf');
    await submit('Create');
    const token = await shownSecret();
    await sre.inspect('token');
    await sre.click('Done');
    const send = async () =>
      (await api.send('POST', '/write', { token, body: 'up value=1' })).status;
    expect(await send()).toBe(204);
    await act('telegraf', 'Revoke');
    await submit('Revoke');
    expect(await send()).toBe(401);
    await sre.click('Audit log', 'tab');
    await row('Revoke a token').filter({ hasText: 'sam' }).waitFor();
    await sre.inspect('audit');
  });

  it('edits a connector without losing its settings', async () => {
    const settings = {
      type: 'mqtt',
      name: 'plant',
      // Our own receiver, as its settings matter here and no broker is needed.
      url: pager.url.replace(/http(.*)\/hook/, 'mqtt$1'),
      topics: ['a/{station}/{metric}', 'b/#'],
      username: 'still',
      tags: { site: 'a=b' },
      useArrivalTime: true,
    };
    const { id } = await api.post('connectors', { ...settings, password: 'well' });
    await sre.click('Connectors', 'tab');
    await act('plant', 'Edit');
    await page.getByRole('textbox', { name: 'Name', exact: true }).fill('works');
    await sre.inspect('connector');
    await submit('Save');
    expect(await api.get(`connectors/${id}`)).toMatchObject({
      ...settings,
      name: 'works',
      secrets: ['password'],
    });
    await sre.inspect('connectors');
    await act('works', 'Pause');
    await row('Paused').waitFor();
  });

  it("turns on the residents' page", async () => {
    await sre.click('Residents', 'tab');
    await sre.click('Turn on');
    await choose('Places that they can choose from', 'intake', 'station=intake');
    await submit('Save');
    await sre.see('On offer: at station=intake');
    await sre.inspect('residents');

    const resident = await Visitor.arrive(browser, server.url);
    await resident.page.goto(await group("The page's address").innerText());
    await resident.page.getByLabel('intake').check();
    await resident.page.getByLabel('Your email address').fill('ann@example.org');
    await resident.inspect('resident-page');
    await resident.click('Subscribe');
    await until('an invitation', () => inbox.mailTo('ann@example.org')[0]);
  });

  it('lets in a viewer, who is offered nothing that they cannot do', async () => {
    await sre.click('Accounts', 'tab');
    await sre.click('Add an account');
    await page.getByRole('textbox', { name: 'Name' }).fill('vic');
    await submit('Add');
    await sre.click('Done');
    await sre.inspect('accounts');
    await act('vic', 'Make a sign-in link');
    const viewer = await Visitor.arrive(browser, server.url);
    await viewer.page.goto(await shownSecret());

    await viewer.open('Settings');
    expect(await viewer.page.getByRole('tab').allInnerTexts()).toEqual([
      'Subscriptions',
      'Your account',
    ]);
    await viewer.open('Jobs');
    await viewer.see('Cancelled');
    expect(await viewer.page.getByRole('main').getByRole('button').count()).toBe(0);
    await viewer.open('Rules');
    await viewer.click('hot cpu', 'link');
    await viewer.see('Only an operator can run a backtest.');
    expect(await viewer.page.getByLabel('Limit').isDisabled()).toBe(true);
    expect(viewer.problems).toEqual([]);
  });
});
