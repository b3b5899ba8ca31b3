import { mkdir } from 'node:fs/promises';
import axe from 'axe-core';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import type { Api } from './api.js';

const DESKTOP = { width: 1360, height: 860 };
const PHONE = { width: 390, height: 800 };

/** One person at the dashboard. */
export class Visitor {
  /** Console errors, uncaught exceptions and requests to other sites. */
  readonly problems: string[] = [];

  private constructor(
    readonly page: Page,
    readonly url: string,
  ) {
    page.setDefaultTimeout(30_000);
    page.on('pageerror', (error) => this.problems.push(String(error.stack)));
    page.on('console', (message) => {
      if (message.type() === 'error')
        this.problems.push(`${message.text()} ${message.location().url}`);
    });
    page.on('request', (request) => {
      if (request.url().startsWith('http') && !request.url().startsWith(`${url}/`))
        this.problems.push(`asked ${request.url()}`);
    });
  }

  static async arrive(browser: Browser, url: string, options: BrowserContextOptions = {}) {
    const context = await browser.newContext({
      baseURL: url,
      viewport: DESKTOP,
      timezoneId: 'America/Denver',
      reducedMotion: 'reduce',
      ...options,
    });
    return new Visitor(await context.newPage(), url);
  }

  /** Signs in by a link, as a new account. */
  static async signIn(browser: Browser, api: Api, name: string, role = 'admin') {
    await api.post('accounts', { name, role });
    const visitor = await Visitor.arrive(browser, api.server.url);
    await visitor.page.goto((await api.post('sign-in-links', { name })).url);
    await visitor.see('Overview', 'heading');
    return visitor;
  }

  /** Waits for text to be visible. */
  async see(name: string | RegExp, role?: Parameters<Page['getByRole']>[0]): Promise<void> {
    const found = role ? this.page.getByRole(role, { name }) : this.page.getByText(name);
    await found.filter({ visible: true }).first().waitFor();
  }

  click(name: string | RegExp, role: Parameters<Page['getByRole']>[0] = 'button'): Promise<void> {
    return this.page.getByRole(role, { name, exact: true }).last().click();
  }

  /** Goes to a page as a person would, by the menu. */
  async open(name: string): Promise<void> {
    await this.page.getByRole('navigation', { name: 'Pages' }).getByRole('link', { name }).click();
    await this.page.getByRole('heading', { name, level: 1 }).waitFor();
  }

  /**
   * Throws for any problem so far, any serious axe finding, and a page too wide for a phone.
   * With SCREENSHOTS=DIR it also checks the dark theme, and saves a picture of each form.
   */
  async inspect(name: string): Promise<void> {
    const { page } = this;
    const folder = process.env.SCREENSHOTS;
    const forms = [
      ['desktop', DESKTOP, 'light'],
      ...(folder ? [['dark', DESKTOP, 'dark'] as const] : []),
      ['phone', PHONE, 'light'],
    ] as const;
    await page.getByRole('status', { name: 'Loading' }).first().waitFor({ state: 'hidden' });
    for (const [form, size, colorScheme] of forms) {
      await page.setViewportSize(size);
      await page.emulateMedia({ colorScheme });
      await this.settle();
      if (folder) {
        await mkdir(folder, { recursive: true });
        await page.screenshot({ path: `${folder}/${name}-${form}.png`, fullPage: true });
      }
      const found = form === 'phone' ? await this.overflow() : await this.axeFindings();
      this.problems.push(...found.map((problem) => `${name}, ${form}: ${problem}`));
    }
    await page.setViewportSize(DESKTOP);
    await this.settle();
    if (this.problems.length > 0) throw new Error(this.problems.splice(0).join('\n'));
  }

  /** Lets layout, charts and transitions finish. */
  private settle(): Promise<void> {
    return this.page.evaluate(async () => {
      for (let i = 0; i < 4; i++) await new Promise(requestAnimationFrame);
      const ending = document.getAnimations().filter((one) => one instanceof CSSTransition);
      await Promise.allSettled(ending.map(({ finished }) => finished));
    });
  }

  private async overflow(): Promise<string[]> {
    const width = await this.page.evaluate(() => document.documentElement.scrollWidth);
    return width > PHONE.width ? [`the page is ${width} pixels wide`] : [];
  }

  private async axeFindings(): Promise<string[]> {
    if (!(await this.page.evaluate(() => 'axe' in window))) await this.page.evaluate(axe.source);
    const { violations } = await this.page.evaluate<axe.AxeResults>(
      "axe.run({ resultTypes: ['violations'] })",
    );
    return violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
      );
  }
}
