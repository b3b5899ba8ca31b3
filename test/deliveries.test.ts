// What happens when a receiver does not simply accept a message.
import type { ServerResponse } from 'node:http';
import { beforeAll, describe, expect, it } from 'vitest';
import { type Api, until } from './support/api.js';
import { startReceiver } from './support/receivers.js';
import { Town } from './support/town.js';

const refusals: Record<string, number[]> = {
  'greylisted@stillwell.test': [451],
  'unknown@stillwell.test': [550],
};
const monitor = await startReceiver();
const town = new Town({
  refusal: (address) => refusals[address]?.shift(),
  env: { STILLWELL_HEARTBEAT_URL: monitor.url, STILLWELL_HEARTBEAT_EVERY: '200ms' },
});
let api: Api;
beforeAll(() => {
  ({ api } = town);
  return monitor.close;
});

/** A subscription's deliveries, oldest first, once there are `count` and all have ended. */
function outcomes(id: number, count: number) {
  return until(`${count} deliveries to end`, async () => {
    const own = (await api.get(`deliveries?subscriptionId=${id}`)).deliveries.reverse();
    return own.length >= count && own.every(({ state }) => state !== 'pending') && own;
  });
}

describe.concurrent('deliveries', () => {
  it('retries under the same id, and lets no later message overtake', async () => {
    const site = await town.site('retry');
    const hook = await site.subscribe(
      {},
      { answer: (response, nth) => response.writeHead([1, 3].includes(nth) ? 500 : 200).end() },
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
    const site = await town.site('throttled');
    const hook = await site.subscribe(
      {},
      {
        answer: (response, nth) =>
          response.writeHead(nth === 1 ? 429 : 200, { 'retry-after': '3' }).end(),
      },
    );
    await site.report([30]);

    expect(await outcomes(hook.id, 1)).toMatchObject([{ state: 'sent', attempts: 2 }]);
    expect(hook.requests[1].at - hook.requests[0].at).toBeGreaterThanOrEqual(2990);
  });

  it('disables a subscription that answers 410', async () => {
    const site = await town.site('gone');
    const gone = await site.subscribe({}, { answer: (response) => response.writeHead(410).end() });
    const witness = await site.subscribe();
    await site.report([30]);
    await outcomes(gone.id, 1);
    await site.report([5, 31]);
    await outcomes(witness.id, 3);

    expect(await outcomes(gone.id, 1)).toMatchObject([{ state: 'failed', attempts: 1 }]);
    expect(gone.requests).toHaveLength(1);
    expect((await api.get(`subscriptions/${gone.id}`)).disabled).toBe(true);
  });

  it('takes a redirect for a failure', async () => {
    const site = await town.site('moved');
    const hook = await site.subscribe(
      {},
      {
        answer: (response, nth) =>
          response.writeHead(nth === 1 ? 307 : 200, { location: '/elsewhere' }).end(),
      },
    );
    await site.report([30]);

    expect(await outcomes(hook.id, 1)).toMatchObject([{ state: 'sent', attempts: 2 }]);
    expect(hook.requests.map(({ path }) => path)).toEqual(['/hook', '/hook']);
  });

  it('serves others while hundreds of receivers hang', async ({ onTestFinished }) => {
    const site = await town.site('storm');
    let hanging: ServerResponse[] | undefined = [];
    const stuck = await startReceiver((response) => hanging?.push(response) ?? response.end());
    onTestFinished(stuck.close);
    const body = { match: { rule: 'storm' }, channel: { type: 'webhook', url: stuck.url } };
    for (let i = 0; i < 6; i++)
      await Promise.all(Array.from({ length: 50 }, () => api.post('subscriptions', body)));
    const bystander = await site.subscribe();

    await site.report([30, 5]);
    await outcomes(bystander.id, 2);
    await until('every first attempt', () => stuck.requests.length >= 300);
    // None has timed out, and no end has overtaken a start.
    expect(hanging.filter(({ closed }) => closed)).toEqual([]);
    expect(stuck.requests.map(({ raw }) => JSON.parse(raw).status)).toEqual(
      Array(300).fill('firing'),
    );

    for (const response of hanging) response.end();
    hanging = undefined;
    await until('every end', () => stuck.requests.length === 600);
  });

  it("holds all of a throttled receiver's messages, and not only the one that it refused", async () => {
    const site = await town.site('paused');
    await site.addRule({ name: 'paused, high', when: { above: 100 }, for: '0s' });
    const hook = await site.subscribe(
      {},
      {
        answer: (response, nth) =>
          response.writeHead(nth === 1 ? 503 : 200, { 'retry-after': '3' }).end(),
      },
    );
    await site.report([30]);
    await until(
      'the refusal',
      async () => (await api.get(`deliveries?subscriptionId=${hook.id}`)).deliveries[0].attempts,
    );
    await site.report([300]);

    await outcomes(hook.id, 2);
    const [first, ...rest] = hook.requests;
    expect(rest.map(({ at }) => at - first.at >= 2990)).toEqual([true, true]);
  });

  it('keeps a dead letter, which is resent under its id without reopening an ended alert', async () => {
    const site = await town.site('dead');
    const hook = await site.subscribe(
      {},
      { answer: (response, nth) => response.writeHead(nth === 1 ? 410 : 200).end() },
    );
    await site.report([30]);
    const [dead] = await outcomes(hook.id, 1);
    expect((await api.get('deliveries?state=failed')).deliveries).toContainEqual(dead);
    expect((await api.get('status')).failedDeliveries).toBeGreaterThan(0);
    await expect(api.post(`deliveries/${dead.id}/resend`)).rejects.toThrow('is disabled');

    await api.call('PATCH', `subscriptions/${hook.id}`, { disabled: false });
    await outcomes(hook.id, 2);
    await site.report([5]);
    await outcomes(hook.id, 3);
    await api.post(`deliveries/${dead.id}/resend`);
    expect((await outcomes(hook.id, 3))[0]).toMatchObject({ state: 'sent', attempts: 2 });
    expect(hook.messages()).toEqual(['firing mill', 'firing mill', 'resolved mill', 'late mill']);
    expect(hook.requests[3].headers['webhook-id']).toBe(dead.messageId);
    await expect(api.post(`deliveries/${dead.id}/resend`)).rejects.toThrow(
      'it is sent, not failed',
    );

    const { entries } = await api.get(
      `alerts/${dead.alertIds[0]}/timeline?subscriptionId=${hook.id}`,
    );
    expect(entries.filter(({ kind }) => kind === 'attempt').map(({ text }) => text)).toEqual([
      'attempt 1 failed: The receiver answered 410',
      'attempt 1 got through',
      'attempt 1 got through',
      'attempt 2 got through',
    ]);
  });

  it('sends the password in a URL as Basic, and never shows it', async ({ onTestFinished }) => {
    const site = await town.site('password');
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

  it('keeps the end of an alert for a subscription that is disabled meanwhile', async () => {
    const site = await town.site('disabled');
    const hook = await site.subscribe();
    const disable = (disabled: boolean) =>
      api.call('PATCH', `subscriptions/${hook.id}`, { disabled });
    await site.report([30]);
    await outcomes(hook.id, 1);
    await disable(true);
    await site.report([5, 31, 6]);
    await until('the second alert to be dropped', async () =>
      (await api.get(`alerts/${(await site.alert(2)).id}/timeline`)).entries.some(
        ({ kind }) => kind === 'dropped',
      ),
    );
    await disable(false);
    await outcomes(hook.id, 2);
    expect(hook.messages()).toEqual(['firing mill', 'resolved mill']);
  });

  it('announces no end to a subscriber who never heard of the start', async () => {
    const site = await town.site('newcomer');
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
    const site = await town.site('mail');
    const [greylisted, unknown] = await Promise.all(
      Object.keys(refusals).map((to) =>
        api.post('subscriptions', { match: { rule: 'mail' }, channel: { type: 'email', to } }),
      ),
    );
    await site.report([30]);

    const [sent] = await outcomes(greylisted.id, 1);
    expect(sent).toMatchObject({ state: 'sent', attempts: 2 });
    expect(town.inbox.mailTo('greylisted@stillwell.test')).toMatchObject([
      { messageId: `<${sent.messageId}@stillwell>` },
    ]);
    expect(await outcomes(unknown.id, 1)).toMatchObject([
      { state: 'failed', attempts: 1, error: expect.stringContaining('550') },
    ]);
  });
});

describe('losing processes', () => {
  it('still alerts without Redis, but stops its heartbeat until all is well', async () => {
    const site = await town.site('no-redis');
    const hook = await site.subscribe();
    await until('a heartbeat', () => monitor.requests.length > 0);
    const isQuiet = () => Date.now() - monitor.requests.at(-1)!.at > 1500;

    // Held still, the supervisor cannot start another.
    process.kill(api.server.pid('supervisor'), 'SIGSTOP');
    try {
      process.kill(api.server.pid('redis'), 'SIGKILL');
      await until('the heartbeat to stop', isQuiet);
      await site.report([30]);
      await outcomes(hook.id, 1);
      expect([hook.messages(), isQuiet()]).toEqual([['firing mill'], true]);
    } finally {
      process.kill(api.server.pid('supervisor'), 'SIGCONT');
    }
    await until('the heartbeat to return', () => !isQuiet());
  });
});
