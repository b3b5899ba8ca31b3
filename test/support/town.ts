// One server with a mail inbox, on which each test of a file has a site of its own.
import { afterAll, beforeAll } from 'vitest';
import { Api, until } from './api.js';
import { startInbox } from './receivers.js';
import { Site } from './site.js';
import { startStillwell } from './stillwell.js';

export const PASSWORD = 'a long enough password';

export class Town {
  api!: Api;
  inbox!: Awaited<ReturnType<typeof startInbox>>;
  private readonly sites: Site[] = [];

  constructor(
    options: { env?: Record<string, string>; refusal?: Parameters<typeof startInbox>[0] } = {},
  ) {
    beforeAll(async () => {
      this.inbox = await startInbox(options.refusal);
      const env = {
        STILLWELL_WEBHOOK_ALLOW: '127.0.0.1',
        STILLWELL_SMTP_URL: this.inbox.url,
        STILLWELL_AUTO_RANK: 'false',
        ...options.env,
      };
      this.api = new Api(await startStillwell({ env }));
    });
    afterAll(async () => {
      for (const site of this.sites) site.close();
      await this.api?.server.stop();
      await this.inbox.close();
    });
  }

  /** A site where every reading above 25 fires at once, and the next below it resolves. */
  async site(name: string, rule?: object): Promise<Site> {
    const site = new Site(this.api, name);
    this.sites.push(site);
    await site.addRule({ for: '0s', ...rule });
    return site;
  }

  /** A new account, signed in. */
  async person(name: string, role: string) {
    const { id } = await this.api.post('accounts', { name, role, password: PASSWORD });
    const { token } = await this.api.post('sessions', { name, password: PASSWORD });
    return {
      id,
      token,
      send: (method: string, path: string, body?: object) =>
        this.api.send(method, path, { body, token }),
    };
  }

  awaitMail(to: string, count = 1) {
    return until(`mail ${count} to ${to}`, () => this.inbox.mailTo(to)[count - 1]);
  }

  /** As a browser that has not signed in. */
  open(url: string, form?: Record<string, string>) {
    const body = form && new URLSearchParams(form).toString();
    return this.api.send(form ? 'POST' : 'GET', url.replace(this.api.server.url, ''), {
      body,
      token: null,
    });
  }

  /** The timeline's answer for one subscription, once it says what is expected. */
  why(alertId: number, subscriptionId: number, expected: RegExp) {
    return until(`the reason ${expected}`, async () => {
      const [answer] = (
        await this.api.get(`alerts/${alertId}/timeline?subscriptionId=${subscriptionId}`)
      ).subscriptions;
      if (!expected.test(answer.why)) throw new Error(`It is: ${answer.why}`);
      return answer;
    });
  }
}
