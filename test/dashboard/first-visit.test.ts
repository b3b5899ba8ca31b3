// A new install, from the link that it prints: signing in, the demo, answering, and what the pages guard against.
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Api, until } from '../support/api.js';
import { Visitor } from '../support/browser.js';
import { launchChromium } from '../support/chromium.js';
import { startReceiver } from '../support/receivers.js';
import { startStillwell } from '../support/stillwell.js';

let api: Api;
let browser: Browser;
let admin: Visitor;

beforeAll(async () => {
  [api, browser] = await Promise.all([
    startStillwell().then((up) => new Api(up)),
    launchChromium(),
  ]);
  admin = await Visitor.arrive(browser, api.server.url);
});
afterAll(() => Promise.all([browser?.close(), api?.server.stop()]));

it('signs in by the printed link, once', async () => {
  await admin.page.goto('/alerts');
  await admin.see('Sign in', 'button');
  await admin.inspect('sign-in');

  await admin.page.goto(api.server.signInUrl!);
  await admin.see('Run the demo', 'button');
  await admin.see('Connect an agent');
  await admin.inspect('welcome');

  const code = new URL(api.server.signInUrl!).hash.slice(1);
  expect((await api.send('POST', 'sessions', { body: { code }, token: null })).status).toBe(401);
});

it('keeps the sign-in from scripts and from other sites', async () => {
  const [{ name, value, ...flags }] = await admin.page.context().cookies();
  expect(flags).toMatchObject({ httpOnly: true, sameSite: 'Strict' });
  expect(await admin.page.evaluate(() => document.cookie)).toBe('');

  const forged = async (method: string, path: string, headers = {}) =>
    (
      await api.send(method, path, {
        token: null,
        headers: { cookie: `${name}=${value}`, ...headers },
      })
    ).status;
  expect(await forged('GET', 'tokens')).toBe(200);
  expect(await forged('DELETE', 'tokens/999')).toBe(403);
  expect(await forged('DELETE', 'tokens/999', { 'x-stillwell-dashboard': '1' })).toBe(404);
  expect(await forged('GET', 'tokens', { 'sec-fetch-site': 'same-site' })).toBe(403);

  await expect(admin.page.addScriptTag({ content: 'window.ran = true' })).rejects.toThrow(
    /Content Security Policy/,
  );
  expect(await admin.page.evaluate(() => 'ran' in window)).toBe(false);
  admin.problems.length = 0;
});

it('plays the demo, and shows why a spike was held', async () => {
  await admin.click('Run the demo');
  await admin.page.getByText('The demo is over').waitFor({ timeout: 90_000 });
  await api.settle();
  await admin.see('False alarms held');
  await admin.inspect('overview');

  await admin.page.getByRole('link', { name: /False alarms held/ }).click();
  await admin.page
    .getByRole('link', { name: /turbidity/ })
    .first()
    .click();
  await admin.see('A glitch, so nobody was woken');
  await admin.page.locator('canvas').first().waitFor();
  await admin.inspect('glitch');
}, 120_000);

it('shows names as text, and silences and overrules an alert', async () => {
  const metric = '<img src=x onerror=alert(1)>';
  await api.post('rules', { name: metric, select: { metric }, when: { above: 1 }, for: '0s' });
  await api.post('/api/put', { metric, timestamp: Date.now(), value: 2, tags: { host: '</a>' } });
  await admin.open('Overview');
  await admin.page.getByRole('link', { name: metric }).click();
  await admin.see(`${metric} at`, 'heading');
  await admin.page.locator('canvas').first().waitFor();
  expect(await admin.page.locator('main img').count()).toBe(0);

  const id = Number(new URL(admin.page.url()).pathname.split('/').at(-1));
  const dialog = admin.page.getByRole('dialog');
  await admin.click('Silence');
  await dialog.getByRole('button', { name: 'Silence' }).click();
  await dialog.waitFor({ state: 'hidden' });
  expect((await api.get('silences')).silences).toMatchObject([{ alertIds: [id] }]);
  await admin.see('Silenced by admin');

  // Series that have these tags and more must still be heard of.
  await admin.click('Silence');
  await dialog.getByLabel('This rule on this series').check();
  await dialog.getByRole('button', { name: 'Silence' }).click();
  await dialog.waitFor({ state: 'hidden' });
  expect((await api.get('silences')).silences[0].match).toEqual({
    rule: metric,
    metric,
    tags: { host: '</a>' },
    exact: true,
  });

  await admin.click('Overrule');
  await dialog.getByLabel('A sensor fault').check();
  await dialog.getByRole('button', { name: 'Overrule' }).click();
  await admin.see('admin ruled that this is a sensor fault');
  expect((await api.get('labels?origin=verdict')).labels).toMatchObject([{ exact: true }]);
  await admin.page.goto('/alerts/abc');
  await admin.see('There is no such page');
  await admin.open('Alerts');
  await admin.inspect('alerts');
});

it('stores its own errors and web vitals as series', async () => {
  await admin.page.evaluate(() => reportError(new Error('made up by a test')));
  for (const metric of ['browser_errors', 'browser_web_vitals_ttfb'])
    await until(metric, () => api.readings(metric));
  admin.problems.length = 0;
});

it('says when the server is away, and catches up by itself', async () => {
  await admin.open('Overview');
  const pid = api.server.pid('ingest-api');
  await admin.page.context().setOffline(true);
  process.kill(pid, 'SIGKILL');
  await admin.see('cannot be reached');
  await admin.page.context().setOffline(false);

  await until('the restart', () =>
    api.post('rules', { name: 'back', select: { metric: 'back' }, when: { above: 1 }, for: '0s' }),
  );
  await api.post('/write', 'back,station=again value=2');
  await admin.see('again');
  await admin.page.getByText('cannot be reached').first().waitFor({ state: 'hidden' });
  admin.problems.length = 0;
});

it('signs out, and lets a viewer look but not answer', async () => {
  await admin.click('Your account');
  await admin.click('Sign out', 'menuitem');
  await admin.see('Sign in', 'button');
  expect(await admin.page.context().cookies()).toEqual([]);

  const { password } = await api.post('accounts', { name: 'vic', role: 'viewer' });
  const [{ id }] = (await api.get('alerts?metric=back')).alerts;
  await admin.page.goto(`/alerts/${id}`);
  await admin.page.getByLabel('Name').fill('vic');
  await admin.page.getByLabel('Password', { exact: true }).fill(password);
  await admin.page.keyboard.press('Enter');
  await admin.see('back at', 'heading');
  expect(await admin.page.getByRole('button', { name: 'Silence' }).count()).toBe(0);
});

it("reports to the operator's collector alone, if one is named", async ({ onTestFinished }) => {
  const cors = { 'access-control-allow-origin': '*', 'access-control-allow-headers': '*' };
  const collector = await startReceiver((response) => response.writeHead(202, cors).end());
  const other = new Api(await startStillwell({ env: { STILLWELL_FARO_URL: collector.url } }));
  onTestFinished(() => other.server.stop().then(collector.close));

  const { page } = await Visitor.signIn(browser, other, 'ola');
  await page.goto('/alerts?tags={"station":"private"}');
  await until('a report', () => collector.requests.some(({ raw }) => raw.includes('/alerts"')));
  expect(JSON.stringify(collector.requests.map(({ raw }) => raw))).not.toContain('private');
  expect((await other.get('series')).total).toBe(0);
});
