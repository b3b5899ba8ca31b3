// What happens when a receiver does not simply accept a message.
import type { ServerResponse } from 'node:http';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Api, until } from './support/api.js';
import { startInbox, startReceiver } from './support/receivers.js';
import { Site } from './support/site.js';
import { startStillwell } from './support/stillwell.js';

let api: Api;
let inbox: Awaited<ReturnType<typeof startInbox>>;
const sites: Site[] = [];
const refusals: Record<string, number[]> = {
  'greylisted@stillwell.test': [451],
  'unknown@stillwell.test': [550],
};

beforeAll(async () => {
  inbox = await startInbox((address) => refusals[address]?.shift());
  const env = { STILLWELL_WEBHOOK_ALLOW: '127.0.0.1', STILLWELL_SMTP_URL: inbox.url };
  api = new Api(await startStillwell({ env }));
});

afterAll(async () => {
  for (const site of sites) site.close();
  await api?.server.stop();
  await inbox.close();
});

/** A site where every reading above 25 fires at once, and the next below it resolves. */
async function plainSite(name: string): Promise<Site> {
  const site = new Site(api, name);
  sites.push(site);
  await site.addRule({ for: '0s' });
  return site;
}

/** A subscription's deliveries, oldest first, once there are `count` and all have ended. */
function outcomes(id: number, count: number) {
  return until(`${count} deliveries to end`, async () => {
    const { deliveries } = await api.get('deliveries');
    const own = deliveries.filter(({ subscriptionId }) => subscriptionId === id).reverse();
    return own.length >= count && own.every(({ state }) => state !== 'pending') && own;
  });
}

describe.concurrent('deliveries', () => {
  it('retries under the same id, and lets no later message overtake', async () => {
    const site = await plainSite('retry');
    const hook = await site.subscribe({}, (response, nth) =>
      response.writeHead([1, 3].includes(nth) ? 500 : 200).end(),
    );
    await site.report([30, 5, 31, 6]);

    const deliveries = await outcomes(hook.id, 4);
    const [a, b, c, d] = deliveries.map(({ messageId }) => messageId);
    expect(hook.requests.map(({ headers }) => headers['webhook-id'])).toEqual([a, a, b, b, c, d]);
    expect(hook.bodies().map(({ status }) => status)).toEqual(
      'firing firing resolved resolved firing resolved'.split(' '),
    );
    expect(deliveries.map(({ attempts }) => attempts)).toEqual([2, 2, 1, 1]);
  });

  it('waits as long as Retry-After asks', async () => {
    const site = await plainSite('throttled');
    const hook = await site.subscribe({}, (response, nth) =>
      response.writeHead(nth === 1 ? 429 : 200, { 'retry-after': '3' }).end(),
    );
    await site.report([30]);

    expect(await outcomes(hook.id, 1)).toMatchObject([{ state: 'sent', attempts: 2 }]);
    expect(hook.requests[1].at - hook.requests[0].at).toBeGreaterThanOrEqual(2990);
  });

  it('disables a subscription that answers 410', async () => {
    const site = await plainSite('gone');
    const gone = await site.subscribe({}, (response) => response.writeHead(410).end());
    const witness = await site.subscribe();
    await site.report([30]);
    await outcomes(gone.id, 1);
    await site.report([5, 31]);
    await outcomes(witness.id, 3);

    expect(await outcomes(gone.id, 1)).toMatchObject([{ state: 'failed', attempts: 1 }]);
    expect(gone.requests).toHaveLength(1);
    const { subscriptions } = await api.get('subscriptions');
    expect(subscriptions.find(({ id }) => id === gone.id).disabled).toBe(true);
  });

  it('takes a redirect for a failure', async () => {
    const site = await plainSite('moved');
    const hook = await site.subscribe({}, (response, nth) =>
      response.writeHead(nth === 1 ? 307 : 200, { location: '/elsewhere' }).end(),
    );
    await site.report([30]);

    expect(await outcomes(hook.id, 1)).toMatchObject([{ state: 'sent', attempts: 2 }]);
    expect(hook.requests.map(({ path }) => path)).toEqual(['/hook', '/hook']);
  });

  it('serves others while one receiver hangs on a storm of alerts', async () => {
    const storm = await plainSite('storm');
    let hanging: ServerResponse[] | undefined = [];
    const stuck = await storm.subscribe(
      {},
      (response) => hanging?.push(response) ?? response.end(),
    );
    const lines = Array.from(
      { length: 150 },
      (_, i) => `turbidity,site=storm,station=${i} value=30`,
    );
    await api.post('/write', lines.join('\n'));
    await api.drain('unevaluatedReadings');

    const site = await plainSite('bystander');
    const hook = await site.subscribe();
    await site.report([30]);
    await outcomes(hook.id, 1);
    // Had the storm taken every worker, this message would have waited for some of it to time out.
    expect(stuck.requests.length).toBeLessThan(100);

    for (const response of hanging) response.end();
    hanging = undefined;
    await outcomes(stuck.id, lines.length);
    expect(new Set(stuck.heard()).size).toBe(lines.length);
  });

  it('sends the password in a URL as Basic, and never shows it', async ({ onTestFinished }) => {
    const site = await plainSite('password');
    const { url, requests, close } = await startReceiver();
    onTestFinished(close);
    const { id } = await api.post('subscriptions', {
      match: { rule: { glob: 'pass*' } },
      channel: { type: 'webhook', url: url.replace('//', '//ops:open%20sesame@') },
    });
    await site.report([30]);
    await outcomes(id, 1);

    expect(requests.map(({ headers }) => headers.authorization)).toEqual([
      `Basic ${btoa('ops:open sesame')}`,
    ]);
    expect(JSON.stringify(await api.get('subscriptions'))).not.toMatch(/sesame|whsec_/);
  });

  it('announces no end to a subscriber who never heard of the start', async () => {
    const site = await plainSite('newcomer');
    const early = await site.subscribe();
    await site.report([30]);
    await outcomes(early.id, 1);
    const late = await site.subscribe();
    await site.report([5, 31]);
    await outcomes(early.id, 3);
    await outcomes(late.id, 1);

    expect(late.heard()).toEqual(['firing event mill']);
  });

  it('retries mail that is deferred, and gives up on a refused address', async () => {
    const site = await plainSite('mail');
    const [greylisted, unknown] = await Promise.all(
      Object.keys(refusals).map((to) =>
        api.post('subscriptions', { match: { rule: 'mail' }, channel: { type: 'email', to } }),
      ),
    );
    await site.report([30]);

    const [sent] = await outcomes(greylisted.id, 1);
    expect(sent).toMatchObject({ state: 'sent', attempts: 2 });
    expect(inbox.mailTo('greylisted@stillwell.test')).toMatchObject([
      { messageId: `<${sent.messageId}@stillwell>` },
    ]);
    expect(await outcomes(unknown.id, 1)).toMatchObject([
      { state: 'failed', attempts: 1, error: expect.stringContaining('550') },
    ]);
  });
});
