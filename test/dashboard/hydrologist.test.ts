// A hydrologist's day in Chromium. Each step builds on the one before.
import { readFile } from 'node:fs/promises';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { HOUR } from '#domain';
import { Api, until } from '../support/api.js';
import { Visitor } from '../support/browser.js';
import { launchChromium } from '../support/chromium.js';
import { startInbox } from '../support/receivers.js';
import { CADENCE_MS, RISE, Site, calm } from '../support/site.js';
import { startStillwell } from '../support/stillwell.js';

const STORM = [...RISE, 38, 37, 36, ...RISE.toReversed()];
const [TALL_SPIKE, LOW_SPIKE, STORM_AT] = [300, 520, 700];
const LOGGED = calm(1000)
  .with(TALL_SPIKE, 310)
  .with(LOW_SPIKE, 140)
  .toSpliced(STORM_AT, STORM.length, ...STORM);

let api: Api;
let site: Site;
let inbox: Awaited<ReturnType<typeof startInbox>>;
let browser: Browser;
let ann: Visitor;
let page: Page;

beforeAll(async () => {
  inbox = await startInbox();
  const env = { STILLWELL_SMTP_URL: inbox.url, STILLWELL_AUTO_RANK: 'false' };
  [api, browser] = await Promise.all([
    startStillwell({ env }).then((server) => new Api(server)),
    launchChromium(),
  ]);
  site = new Site(api, 'logan');
  ann = await Visitor.signIn(browser, api, 'ann', 'operator');
  page = ann.page;
});
afterAll(() => Promise.all([browser?.close(), api?.server.stop(), inbox?.close()]));

const timeOf = (row: number) => site.timeOf(row - LOGGED.length);
const field = (label: string | RegExp) =>
  page.getByLabel(label, { exact: true }).filter({ visible: true }).first();

async function enter(label: string, ...texts: string[]): Promise<void> {
  for (const text of texts) {
    await field(label).fill(text);
    await field(label).press('Enter');
  }
}

/** The reviews in force, oldest first, with the rows of the file that each covers. */
async function reviews() {
  const rowOf = (t: number) => Math.ceil((t - timeOf(0)) / CADENCE_MS);
  return (await api.get('reviews')).reviews
    .filter(({ undoneAt }) => undoneAt === null)
    .map(({ action, from, to }) => [action, rowOf(from), rowOf(to)])
    .reverse();
}

it('imports a logger file, and is asked for its time zone', async () => {
  const clock = (row: number) =>
    new Date(timeOf(row) - 7 * HOUR).toISOString().slice(0, 16).replace('T', ' ');
  const rows = LOGGED.map(
    (value, row) =>
      `${clock(row)},${value},${row === 9 ? 'NaN' : (8 + Math.sin(row / 15)).toFixed(2)}`,
  );
  const buffer = Buffer.from(['Time,turbidity [NTU],<b>water</b> [°C]', ...rows].join('\n'));
  await page
    .getByLabel('File to import')
    .setInputFiles({ name: 'mill.csv', mimeType: 'text/csv', buffer });

  await ann.see(/has no time zone; give “Time zone”/);
  // Chromium logs every refusal.
  expect(ann.problems.splice(0)).toEqual([expect.stringMatching(/400.*imports\/preview/)]);
  await field('Time zone').and(page.locator('main input')).fill('-07:00');
  await enter('Tags', 'site=logan', 'station=mill');
  await page.getByText('More options').click();
  await enter('Rename metrics', 'turb*=turbidity');
  await ann.see('turbidity site=logan, station=mill');
  await ann.see('<b>water</b> [°C] site=logan, station=mill');
  await ann.see('1 cell holds no reading (line 11)');
  await ann.inspect('import');
  expect((await api.get('series?tag=station=mill')).total).toBe(0);

  await ann.click('Import');
  await ann.see('Stored 1,999 readings in 2 series', 'heading');
  expect(await api.readings('turbidity')).toEqual({
    t: LOGGED.map((_, row) => timeOf(row)),
    v: LOGGED,
  });
  // It has the station's tags and more, and must be left alone by what follows.
  await api.post(
    '/write?precision=ms',
    `turbidity,site=logan,station=mill,probe=spare value=4 ${timeOf(TALL_SPIKE)}`,
  );
});

it('reviews outliers by keyboard, and undoes a slip', async () => {
  await ann.open('Review');
  await enter('Metric', 'turbidity');
  await ann.click('Rank outliers');
  await ann.see(/^310 at/);
  await ann.inspect('review');

  await ann.click('Time range: All time');
  await page.getByRole('button', { name: 'Last hour' }).press('a');
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
  for (const key of 'raur') await page.keyboard.press(key);
  await ann.see(/^3 of/, 'heading');
  await expect.poll(reviews, { timeout: 20_000 }).toEqual([
    ['reject', TALL_SPIKE, TALL_SPIKE + 1],
    ['reject', LOW_SPIKE, LOW_SPIKE + 1],
  ]);
  expect((await api.get('readings?tag=probe=spare&values=cleaned')).series[0].v).toEqual([4]);

  await page.reload();
  await ann.see(/^3 of/, 'heading');
  await page.keyboard.press('k');
  await ann.see(/^Rejected by ann/);
});

it('backtests and saves a rule, and subscribes', async () => {
  await ann.open('Rules');
  await ann.click('Write a rule', 'link');
  await field('Name').fill('Muddy water');
  await enter('Metric', 'turbidity');
  await field('Limit').fill('25');
  const count = (name: string) => page.getByRole('group', { name, exact: true });
  await count('Sent').getByText('1', { exact: true }).waitFor();
  await count('A plain threshold').getByText('3 events').waitFor();
  await ann.inspect('rule');
  await page.getByRole('navigation', { name: 'Pages' }).getByText('Explore').click();
  await ann.see('Leave without saving?');
  await ann.click('Keep editing');
  await ann.click('Save');
  await ann.see('Rules', 'heading');

  await ann.open('Settings');
  await ann.click('Subscribe');
  await field(/^Address/).fill('ann@example.org');
  await page.getByRole('dialog').getByRole('button', { name: 'Subscribe' }).click();
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
  await ann.inspect('subscriptions');
});

it('sees a spike held, and hears of a storm', async () => {
  await ann.open('Overview');
  await site.report([...calm(3), 290, ...calm(8)]);
  await ann.see(/Held.*reached 290/, 'link');
  await api.settle();
  expect(inbox.mailTo('ann@example.org')).toEqual([]);

  await site.report(RISE);
  await page
    .getByRole('link', { name: /event Above 25/i })
    .first()
    .click();
  await ann.see(/^turbidity/, 'img');
  await ann.inspect('storm');
  const mail = await until('the mail', () => inbox.mailTo('ann@example.org')[0]);
  expect(mail.subject).toMatch(/mill/);
});

it('finds the series, labels the storm by dragging, and exports', async () => {
  await ann.open('Explore');
  await field('Search series').fill('TURB mill');
  await page.getByRole('checkbox', { name: /water/ }).waitFor({ state: 'hidden' });
  await page.getByRole('checkbox', { name: /^turbidity site=logan/ }).click();
  await ann.see(/^Mean and extremes of each/);
  for (const layer of ['Cleaned', 'Outliers'])
    await page.getByRole('group', { name: 'Layers' }).getByText(layer).click();
  for (const entry of [/^outlier$/, /^rejected$/, /, cleaned$/]) await ann.see(entry);

  await ann.click('Label or correct');
  await field('Label').fill('normal');
  await ann.click('Label');
  await ann.see('Labelled normal');

  await page.getByText('Drag to mark').click();
  const plot = (await page.locator('.u-over').boundingBox())!;
  const xOf = (row: number) => plot.x + (plot.width * row) / (LOGGED.length + 20);
  await page.mouse.move(xOf(STORM_AT), plot.y + 50);
  await page.mouse.down();
  await page.mouse.move(xOf(STORM_AT + STORM.length), plot.y + 50);
  // A reading that arrives meanwhile must not end the drag.
  const chart = page.getByRole('img', { name: /^turbidity/ });
  const caption = await chart.getAttribute('aria-label');
  await site.report(RISE.slice(-1));
  await expect.poll(() => chart.getAttribute('aria-label'), { timeout: 20_000 }).not.toBe(caption);
  await page.mouse.up();
  await field('Label').fill('storm');
  await field('Label').press('Tab');
  await ann.inspect('explore-label');
  await ann.click('Label');
  await ann.see('Labelled storm');
  const [storm] = (await api.get('labels?label=storm')).labels;
  expect(storm.tags).toEqual({ site: 'logan', station: 'mill' });
  expect(Math.abs(storm.from - timeOf(STORM_AT))).toBeLessThan(3 * CADENCE_MS);
  await ann.inspect('explore');

  await ann.click('Export');
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    ann.click('Download', 'link'),
  ]);
  const lines = (await readFile(await download.path(), 'utf8')).trim().split('\n');
  // A header, the file's readings less the two rejected, and the live ones.
  expect(lines).toHaveLength(1 + LOGGED.length - 2 + 13 + RISE.length);
  await ann.click('Close');
});

it('zooms to typed times, corrects drift there, and forecasts', async () => {
  const inDenver = (t: number) =>
    new Date(t).toLocaleString('sv-SE', { timeZone: 'America/Denver' });
  await ann.click('Time range: All time');
  await field(/^From/).fill(new Date(timeOf(100)).toISOString());
  await field(/^Until/).fill(inDenver(timeOf(200)));
  await ann.click('Apply');
  await ann.see('Single readings');

  await ann.click('Label or correct');
  await field('Action').selectOption('drift');
  await field('Offset at the end').fill('-0.5');
  await field('Reason').fill('Fouling');
  await ann.click('Correct drift');
  await ann.see('Drift corrected by 0 to -0.5');
  expect((await reviews()).at(-1)).toEqual(['drift', 100, 200]);
  await page
    .getByRole('row', { name: /Fouling/ })
    .getByRole('button', { name: 'Undo' })
    .click();
  await ann.see('Taken back.');
  expect(await reviews()).toHaveLength(2);

  await field('Forecast').selectOption('6h');
  await ann.see('forecast, 90% band');
});

it("trains on her labels, and sees the station's state over time", async () => {
  await ann.open('Models');
  await ann.click('Train a model');
  await field('Name').fill('storms');
  await page.getByRole('dialog').getByLabel('Metric').fill('turbidity');
  await field('Method').focus();
  await field('Method').selectOption('c45');
  await ann.click('Train');
  await ann.see('Called storm', 'columnheader');
  const { counts } = (await api.get('models/storms')).validation.confusion;
  const cells = page.getByRole('group', { name: 'Confusion matrix' }).getByRole('cell');
  expect((await cells.allTextContents()).slice(0, 2)).toEqual(
    counts[0].map((n) => n.toLocaleString('en')),
  );

  await ann.click('Classify');
  await ann.see('site=logan, station=mill', 'link');
  await ann.see(/^Last storm from/, 'img');
  await ann.inspect('models');

  await ann.click('Actions for storms');
  await ann.click('Delete', 'menuitem');
  await ann.click('Delete');
  await ann.see('No model has been trained');
  await ann.inspect('no-models');
});
