// How long the dashboard's pages take in Chromium, with one long series and many short ones stored.
import type { Page } from 'playwright-core';
import { seededRandom } from '#algorithms';
import { SECOND, type SignInLink } from '#domain';
import { launchChromium } from '../../test/support/chromium.js';
import type { Api } from '../api.js';
import { Fleet, toLines } from './fleet.js';
import { printTable, scaled, settled, spread } from './measure.js';
import { type Part, store } from './store.js';

const READINGS = scaled(10_000_000);
const SERIES = scaled(100_000);
const STEP_MS = 30 * SECOND;
const PART = 500_000;
const ROUNDS = 7;

function* longSeries(): Generator<Part> {
  const random = seededRandom('dashboard');
  const first = Date.now() - READINGS * STEP_MS;
  let level = 5000;
  for (let at = 0; at < READINGS; at += PART) {
    const t = new Float64Array(Math.min(PART, READINGS - at)).map(
      (_, i) => first + (at + i) * STEP_MS,
    );
    yield {
      metric: 'long',
      tags: {},
      t,
      v: t.map(() => (level += Math.round(9 * (random() - 0.5))) / 100),
    };
  }
}

/** A page's address, the request that it waits for, and what it then shows. */
type View = [path: string, request: string, selector: string];

const count = (n: number) => n.toLocaleString('en-US');
const VIEWS: Record<string, View> = {
  [`A chart of ${count(READINGS)} readings`]: [
    `/explore?show=${encodeURIComponent('[{"metric":"long","tags":{}}]')}`,
    'chart',
    'main canvas',
  ],
  [`The list of ${count(SERIES)} series`]: ['/explore', 'series', 'main [type=checkbox]'],
  'A search of them': ['/explore?q=host-77', 'series', 'main [type=checkbox]'],
  [`The list of ${count(SERIES / 10)} sources`]: ['/sources', 'sources', 'main tbody tr'],
  'The overview': ['/', 'overview', 'main h2'],
};

/** Runs in the page. Resolves with its clock once the frame after the answer is painted. */
const drawn = ([, request, selector]: View) => `new Promise(function check(resolve) {
  const isAnswered = performance.getEntriesByType('resource').some(({ name }) => name.includes('/api/v1/${request}'));
  const isShown = isAnswered && document.querySelector('${selector}');
  requestAnimationFrame(() => isShown ? setTimeout(() => resolve(performance.now())) : check(resolve));
})`;

/** Each round starts from a fresh load, so no answer is cached. */
async function measure(page: Page, url: string, view: View) {
  const [fromMenu, fromAddress]: number[][] = [[], []];
  for (let round = -1; round < ROUNDS; round++) {
    await page.goto(url + view[0], { waitUntil: 'commit' });
    const loadMs = await page.evaluate<number>(drawn(view));
    await page.goto(`${url}/import`, { waitUntil: 'networkidle' });
    const menuMs = await page.evaluate<number>(`(async () => {
      performance.clearResourceTimings();
      const start = performance.now();
      history.pushState({}, '', '${view[0]}');
      return (await ${drawn(view)}) - start;
    })()`);
    if (round < 0) continue;
    fromAddress.push(loadMs);
    fromMenu.push(menuMs);
  }
  return [spread(fromMenu, 'ms'), spread(fromAddress, 'ms')];
}

export async function dashboard(api: Api): Promise<void> {
  await store(api, longSeries());
  for (const body of new Fleet('m', SERIES, 3 * SERIES).bodies(3 * SERIES, 5000, toLines))
    await api.call('/write', body);
  await api.packed();
  await settled(api.server.pid('supervisor'));

  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: { width: 1360, height: 860 } });
    await page.goto((await api.call<SignInLink>('/api/v1/sign-in-links', '{}')).url);
    await page.getByRole('heading', { name: 'Overview' }).waitFor();
    const rows = [];
    for (const [name, view] of Object.entries(VIEWS))
      rows.push([name, ...(await measure(page, api.server.url, view))]);
    console.log(`The dashboard in Chromium ${browser.version()}, until the page is drawn`);
    printTable(['View', 'From another page', 'With loading the app'], rows);
  } finally {
    await browser.close();
  }
}
