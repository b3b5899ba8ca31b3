// Who hears, when, and how they answer. Each test states every message, so an extra one fails it.
import { describe, expect, it } from 'vitest';
import { HOUR, MINUTE } from '#domain';
import { until } from './support/api.js';
import { Site, calm } from './support/site.js';
import { PASSWORD, Town } from './support/town.js';

const town = new Town();
const linkIn = (mail, label: string) => new RegExp(`${label}: (\\S+)`).exec(mail.text)![1];
const answerLink = (hook, nth = 0) => hook.bodies()[nth].alerts[0].annotations.acknowledgeURL;

/** Hours of the day, in a zone 5:45 ahead of UTC, that cover the present. */
function hoursAroundNow() {
  const clock = (offset: number) =>
    new Date(Date.now() + 345 * MINUTE + offset).toISOString().slice(11, 16);
  return { from: clock(-HOUR), to: clock(HOUR) };
}
const ZONE = 'Asia/Kathmandu';

describe.concurrent('matching', () => {
  it('goes by rule, metric, tags, severity, verdict and distance, and says why not', async () => {
    const site = await town.site('match');
    const tags = { site: 'match', station: 'mill' };
    await town.api.call('PUT', 'sources/location', {
      tags,
      location: { latitude: 41.74, longitude: -111.83 },
    });
    const near = (km: number) => ({ near: { latitude: 41.83, longitude: -111.83, km } });
    const wanted = {
      rule: { glob: 'ma*' },
      metric: ['ph', 'turbidity'],
      minSeverity: 'warning',
      sources: [tags],
      ...near(11),
    };
    const hit = await site.subscribe(wanted);
    const misses: [object, RegExp][] = [
      [{ rule: 'other' }, /does not ask for the rule "match"/],
      [{ metric: 'ph' }, /do not select turbidity/],
      [{ tags: { site: 'match', station: 'weir' } }, /do not select turbidity/],
      [{ minSeverity: 'critical' }, /severity is warning/],
      [{ verdicts: ['sensor-fault'] }, /verdict is event/],
      [near(9), /is 10.0 km away/],
    ];
    const others = await Promise.all(misses.map(([match]) => site.subscribe(match)));
    await site.now(30, 'mill');
    await hit.awaitMessages(1);
    const newcomer = await site.subscribe();

    const { id } = await site.alert();
    await until(
      'the record of it',
      async () => (await town.why(id, hit.id, /it matches the subscription$/)).told,
    );
    for (const [i, [, why]] of misses.entries())
      expect(await town.why(id, others[i].id, why)).toMatchObject({ told: false });
    await town.why(id, newcomer.id, /made after the alert was sent/);
    await town.api.settle();
    expect([hit, newcomer, ...others].flatMap(({ messages }) => messages())).toEqual([
      'firing mill',
    ]);
  });
});

describe.concurrent('grouping', () => {
  it('makes two messages of a dead rack of 40 hosts, and one of its return', async () => {
    const site = await town.site('rack');
    const hook = await site.subscribe({}, { groupWait: '5s' });
    const hosts = Array.from({ length: 40 }, (_, i) => `h${String(i).padStart(2, '0')}`);
    const all = (kind: string, some: string[]) => some.map((host) => `${kind} ${host}`).join(', ');

    await site.now(30, hosts[0]);
    await hook.awaitMessages(1);
    for (let i = 1; i < 40; i += 13) await site.now(30, ...hosts.slice(i, i + 13));
    await town.why((await site.alert(2)).id, hook.id, /follow-up|together with 38 more/);
    await hook.awaitMessages(2);
    await site.now(5, ...hosts);
    await hook.awaitMessages(3);
    await town.api.settle();

    expect(hook.messages()).toEqual([
      'firing h00',
      all('firing', hosts.slice(1)),
      all('resolved', hosts),
    ]);
    expect(hook.bodies().map(({ status }) => status)).toEqual(['firing', 'firing', 'resolved']);
    expect(new Set(hook.bodies().map(({ groupKey }) => groupKey)).size).toBe(1);
  });

  it('keeps a group firing while any of it is, and reports an alert that came and went meanwhile', async () => {
    const site = await town.site('brief');
    const hook = await site.subscribe({}, { groupWait: '5s' });
    await site.report([30]);
    await hook.awaitMessages(1);
    await site.report([30, 5], 'weir');
    await hook.awaitMessages(2);

    expect(hook.messages()).toEqual(['firing mill', 'late weir']);
    expect(hook.bodies()[1]).toMatchObject({ status: 'firing', alerts: [{ status: 'resolved' }] });
  });
});

describe.concurrent('answering', () => {
  it('escalates down the line while nobody answers, even past a receiver that is down', async () => {
    const site = await town.site('escalate');
    const third = await site.subscribe({}, { standby: true });
    const second = await site.subscribe(
      {},
      { standby: true, escalate: { after: '1s', to: third.id } },
    );
    const first = await site.subscribe(
      {},
      {
        escalate: { after: '1s', to: second.id },
        answer: (response) => response.writeHead(410).end(),
      },
    );
    await town.api.call('PATCH', `subscriptions/${third.id}`, {
      escalate: { after: '1s', to: first.id },
    });

    await site.now(30, 'mill');
    await third.awaitMessages(1);
    const { id } = await site.alert();
    await until(
      'the circle to close',
      async () =>
        (await town.api.get(`alerts/${id}/timeline`)).entries.filter(
          ({ kind }) => kind === 'escalated',
        ).length === 3,
    );
    await site.now(5, 'mill');
    await town.api.settle();

    expect(first.messages()).toEqual(['firing mill']);
    for (const hook of [second, third])
      expect(hook.messages()).toEqual(['escalated mill', 'resolved mill']);
    expect(third.requests[0].at - first.requests[0].at).toBeGreaterThan(1500);
  });

  it('stops reminders and escalation for a whole incident by a link, but not by opening it', async () => {
    const site = await town.site('link');
    const boss = await site.subscribe({}, { standby: true });
    const onCall = await site.subscribe(
      {},
      { name: 'Kim', groupWait: '3s', remindEvery: '5s', escalate: { after: '9s', to: boss.id } },
    );
    // Its later escalation shows that the time for the others has passed.
    const other = await town.site('link-clock');
    const clock = await other.subscribe({}, { standby: true });
    await other.subscribe({}, { escalate: { after: '11s', to: clock.id } });

    await site.now(30, 'mill');
    await onCall.awaitMessages(1);
    await Promise.all([site.now(30, 'weir'), other.now(30, 'mill')]);
    const link = answerLink(onCall);
    expect((await town.open(link)).body).toContain('Are you on it?');
    expect(
      (
        await town.open(
          link.replace(/.$/, (last) => (last === '0' ? '1' : '0')),
          {},
        )
      ).status,
    ).toBe(404);
    await onCall.awaitMessages(3);

    const done = await town.open(link, { comment: '<b>driving</b> there' });
    expect(done.body).toContain('Kim acknowledged it: &#60;b&#62;driving');
    const acknowledged = { by: 'Kim', comment: '<b>driving</b> there' };
    expect(await site.alerts()).toMatchObject([{ acknowledged }, { acknowledged }]);
    await clock.awaitMessages(1);
    expect(onCall.messages()).toEqual([
      'firing mill',
      'firing weir',
      'reminder mill, reminder weir',
    ]);
    expect(boss.messages()).toEqual([]);
  });

  it('moves an overruled alert to its new audience, and keeps the ruling as a label', async () => {
    const site = await town.site('overrule');
    const [events, faults] = await Promise.all([
      site.subscribe(),
      site.subscribe({ verdicts: ['sensor-fault'] }),
    ]);
    const operator = await town.person('Olu', 'operator');
    await site.report([30]);
    await events.awaitMessages(1);
    const { id, startedAt } = await site.alert();

    const ruled = await operator.send('POST', `alerts/${id}/overrule`, {
      verdict: 'sensor-fault',
      comment: 'a leaf',
    });
    expect(ruled.body).toMatchObject({
      verdict: 'sensor-fault',
      state: 'firing',
      overruled: { by: 'Olu' },
    });
    await faults.awaitMessages(1);
    await site.report([31, 5]);
    await town.api.settle();

    expect(events.messages()).toEqual(['firing mill', 'withdrawn mill']);
    const [start, end] = events.bodies().map(({ alerts }) => alerts[0]);
    expect(end).toMatchObject({
      status: 'resolved',
      fingerprint: start.fingerprint,
      annotations: { description: 'Olu ruled it sensor-fault: a leaf' },
    });
    expect(faults.heard()).toEqual(['firing sensor-fault mill', 'resolved sensor-fault mill']);
    const { labels } = await town.api.get('labels?tag=site=overrule');
    expect(labels).toMatchObject([
      { label: 'sensor-fault', from: startedAt, to: site.timeOf(2), author: 'Olu' },
    ]);
  });

  it('sends a held alert that an operator calls an event, and its end', async () => {
    const site = new Site(town.api, 'held');
    const hook = await site.subscribe();
    await site.importHistory();
    await site.addRule();
    await site.report([5.1, 410]);
    const { id } = await site.alert();
    await town.why(id, hook.id, /being held.*jumped/);

    await town.api.post(`alerts/${id}/overrule`, { verdict: 'event' });
    await hook.awaitMessages(1);
    await site.report(calm(3));
    await town.api.settle();
    site.close();
    expect(hook.messages()).toEqual(['firing mill', 'resolved mill']);
    expect(await site.alerts()).toMatchObject([{ state: 'resolved', verdict: 'event' }]);
  });
});

describe.concurrent('silences', () => {
  it('sends what is still firing when a silence runs out, and nothing that ended in it', async () => {
    const site = await town.site('timed');
    const hook = await site.subscribe();
    const silence = await town.api.post('silences', {
      match: { rule: 'timed' },
      for: '6s',
      comment: 'dredging',
    });
    await site.report([30, 5], 'weir');
    await site.report([30]);
    await hook.awaitMessages(1);
    await town.api.settle();

    expect(hook.messages()).toEqual(['firing mill']);
    expect(hook.requests[0].at).toBeGreaterThanOrEqual(silence.to);
    const brief = (await site.alerts()).find(({ tags }) => tags.station === 'weir')!;
    await town.why(brief.id, hook.id, /it ended while silence \d+ by STILLWELL_TOKEN .*: dredging/);
  });

  it('keeps an alert from escalating until it is resolved, and no longer', async () => {
    const site = await town.site('until');
    const boss = await site.subscribe({}, { standby: true });
    const hook = await site.subscribe({}, { escalate: { after: '3s', to: boss.id } });
    await site.report([30]);
    await hook.awaitMessages(1);
    const { id } = await town.api.post('silences', {
      match: { rule: 'until' },
      untilResolved: true,
    });
    const timeline = `alerts/${(await site.alert()).id}/timeline`;
    await until('the hold', async () =>
      (await town.api.get(timeline)).entries.some(({ kind }) => kind === 'held'),
    );

    await site.report([5, 31]);
    await boss.awaitMessages(1);
    expect(hook.messages()).toEqual(['firing mill', 'resolved mill', 'firing mill']);
    expect(boss.bodies()).toMatchObject([{ commonAnnotations: { value: '31' } }]);
    expect(
      (await town.api.get('silences?all=true')).silences.find((one) => one.id === id).ended,
    ).toBe(true);
  });

  it('recurs by the clock of its zone, and can be ended early', async () => {
    const site = await town.site('nightly');
    const hook = await site.subscribe();
    const recur = (timezone: string) =>
      town.api.post('silences', {
        match: { rule: 'nightly' },
        recurring: { ...hoursAroundNow(), timezone },
      });
    await recur('UTC');
    const { id } = await recur(ZONE);
    await site.now(30, 'mill');
    await town.why((await site.alert()).id, hook.id, new RegExp(`^silence ${id} `));
    expect(hook.messages()).toEqual([]);

    await town.api.call('DELETE', `silences/${id}`);
    await town.api.settle();
    expect(hook.messages()).toEqual(['firing mill']);
  });

  it('loses no earlier event that a technician uploads during a visit', async () => {
    const site = await town.site('emptied');
    const hook = await site.subscribe();
    const visit = await town.api.post('visits', { tags: { site: 'emptied' }, for: '1h' });
    await site.upload([5, 90, 5]);
    await town.why((await site.alert()).id, hook.id, /^site visit/);
    expect(hook.messages()).toEqual([]);
    await town.api.call('DELETE', `silences/${visit.id}`);
    await town.api.settle();
    expect(hook.messages()).toEqual(['late mill']);
  });

  it('flags the readings of a site visit, and mutes them even when they are uploaded after it', async () => {
    const site = await town.site('visit');
    const hook = await site.subscribe();
    const period = { from: site.timeOf(1), to: site.timeOf(3) };
    await town.api.post('visits', { tags: { site: 'visit', station: 'mill' }, ...period });
    await site.upload([5, 90, 80, 5]);
    await site.upload([5, 5, 5, 5, 70, 5]);
    await hook.awaitMessages(1);
    await town.api.settle();

    expect(hook.bodies()).toMatchObject([{ commonAnnotations: { value: '70' } }]);
    const [{ v }] = (await town.api.get('readings?tag=site=visit&values=cleaned')).series;
    expect(v).toEqual([5, 5, 5, 5, 5, 5, 70, 5]);
  });
});

describe.concurrent('people', () => {
  it('lets each manage only their own subscriptions, and answer only by their role', async () => {
    const site = await town.site('roles');
    const [ana, ben] = await Promise.all([
      town.person('Ana', 'viewer'),
      town.person('Ben', 'operator'),
    ]);
    const [hers, his] = await Promise.all(
      [ana, ben].map(({ token }) => site.subscribe({}, { token })),
    );
    expect((await ana.send('GET', 'subscriptions')).body.subscriptions).toMatchObject([
      { id: hers.id, accountId: ana.id },
    ]);
    for (const [method, path] of [
      ['GET', ''],
      ['PATCH', ''],
      ['DELETE', ''],
      ['POST', '/test'],
      ['GET', '/stream'],
    ])
      expect(
        (
          await ana.send(
            method,
            `subscriptions/${his.id}${path}`,
            method === 'PATCH' ? {} : undefined,
          )
        ).status,
      ).toBe(404);
    expect(
      (
        await ana.send('PATCH', `subscriptions/${hers.id}`, {
          escalate: { after: '1m', to: his.id },
        })
      ).status,
    ).toBe(400);

    await site.now(30, 'mill');
    await Promise.all([hers.awaitMessages(1), his.awaitMessages(1)]);
    const { id } = await site.alert();
    expect(answerLink(hers)).toBeUndefined();
    expect((await ana.send('POST', `alerts/${id}/acknowledge`)).status).toBe(403);
    expect((await ana.send('GET', 'deliveries')).body.deliveries).toMatchObject([
      { subscriptionId: hers.id },
    ]);
    const { entries } = (await ana.send('GET', `alerts/${id}/timeline`)).body;
    expect(new Set(entries.map(({ subscriptionId }) => subscriptionId))).toEqual(
      new Set([null, hers.id]),
    );

    await town.api.call('PATCH', `accounts/${ben.id}`, { role: 'viewer' });
    expect((await town.open(answerLink(his), {})).status).toBe(403);
    await town.api.call('PATCH', `accounts/${ana.id}`, { role: 'operator' });
    const answered = await ana.send('POST', `alerts/${id}/acknowledge`, { comment: 'mine' });
    expect(answered.body.acknowledged).toMatchObject({ by: 'Ana', comment: 'mine' });

    await town.api.call('DELETE', `accounts/${ben.id}`);
    expect((await ben.send('GET', 'me')).status).toBe(401);
    expect((await town.open(answerLink(his))).status).toBe(404);
  });

  it('holds all but critical alerts through quiet hours, and loses none', async () => {
    const site = await town.site('quiet');
    await site.addRule({
      name: 'quiet, critical',
      when: { above: 100 },
      severity: 'critical',
      for: '0s',
    });
    const { token, send } = await town.person('Dev', 'viewer');
    expect((await send('PATCH', 'me', { quietHours: hoursAroundNow() })).body.detail).toMatch(
      /^timezone: /,
    );
    expect((await send('PATCH', 'me', { timezone: 'PST' })).status).toBe(400);
    await send('PATCH', 'me', { timezone: ZONE, quietHours: hoursAroundNow() });
    const hook = await site.subscribe({}, { token });

    await site.report([30, 5], 'weir');
    await site.report([300]);
    await hook.awaitMessages(1);
    await town.api.settle();
    await town.why((await site.alert()).id, hook.id, /quiet hours last until .* Asia\/Kathmandu/);
    expect(hook.bodies()).toMatchObject([{ commonLabels: { severity: 'critical' } }]);

    await send('PATCH', 'me', { quietHours: null });
    await town.api.settle();
    expect(hook.messages()).toEqual(['firing mill', 'firing mill, late weir']);
  });

  it('signs in and out, ends other sessions with a new password, and slows a guesser', async () => {
    const eve = await town.person('Ève', 'viewer');
    const signIn = (password: string) =>
      town.api.send('POST', 'sessions', { body: { name: 'ÈVE ', password }, token: null });
    const { token } = (await signIn(PASSWORD)).body;
    const status = async () => (await town.api.send('GET', 'me', { token })).status;
    expect(await status()).toBe(200);
    await expect(town.api.post('accounts', { name: 'ève', role: 'admin' })).rejects.toThrow('409');

    const password = 'another long password';
    expect((await eve.send('PATCH', 'me', { password, currentPassword: 'a guess' })).status).toBe(
      400,
    );
    expect((await eve.send('PATCH', 'me', { role: 'admin' })).status).toBe(400);
    expect((await eve.send('PATCH', 'me', { password, currentPassword: PASSWORD })).status).toBe(
      200,
    );
    expect(await status()).toBe(401);
    expect((await eve.send('DELETE', 'sessions/current')).status).toBe(204);
    expect((await eve.send('GET', 'me')).status).toBe(401);

    const guesses = [];
    for (let i = 0; i < 10; i++) guesses.push((await signIn(PASSWORD)).status);
    expect(guesses).toEqual([...Array(9).fill(401), 429]);
    expect(JSON.stringify(await town.api.sql('TABLE accounts'))).not.toContain(password);
  });

  it('lets residents subscribe to what is on offer, once confirmed, and leave with one click', async () => {
    const site = await town.site('town');
    const [mill, weir, plant] = ['mill', 'weir', 'plant'].map((station) => ({
      site: 'town',
      station,
    }));
    const ask = (email: string, ...sources: object[]) =>
      town.api.send('POST', 'residents/subscriptions', { body: { email, sources }, token: null });
    expect([
      (await ask('a@stillwell.test', mill)).status,
      (await town.open('/subscribe')).status,
    ]).toEqual([404, 404]);
    const offer = () =>
      town.api.call('PUT', 'residents/offer', { enabled: true, sources: [mill, weir] });
    await site.report([5]);
    await expect(offer()).rejects.toThrow(/there is no source .*weir/);
    await site.report([5], 'weir');
    await offer();
    expect((await ask('a@stillwell.test', plant)).status).toBe(400);
    expect((await town.open('/subscribe')).body).toContain('town, weir');

    const [to, stranger] = ['resident@stillwell.test', 'stranger@stillwell.test'];
    await town.open('/subscribe', { email: to, source: JSON.stringify(mill) });
    for (let i = 0; i < 5; i++) expect((await ask(stranger, mill)).status).toBe(202);
    const confirm = linkIn(await town.awaitMail(to), 'Confirm');
    await town.open(linkIn(await town.awaitMail(stranger), 'Confirm'));
    expect((await town.open(confirm, {})).body).toContain('You are subscribed');
    // Somebody else's request changes nothing until the address confirms it.
    await ask(to, weir);
    await town.awaitMail(to, 2);

    await site.report([30], 'weir');
    await site.report([30]);
    const mail = await town.awaitMail(to, 3);
    const leave = linkIn(mail, 'Unsubscribe');
    expect(mail.text).not.toMatch(/Acknowledge|Open in Stillwell/);
    expect(mail.headerLines.map(({ line }) => line)).toEqual(
      expect.arrayContaining([
        `List-Unsubscribe: <${leave}>`,
        'List-Unsubscribe-Post: List-Unsubscribe=One-Click',
      ]),
    );
    await town.open(leave);
    await site.report([5]);
    await town.awaitMail(to, 4);
    expect((await town.open(confirm.replace('confirm', 'answer'))).status).toBe(404);
    for (let i = 0; i < 2; i++)
      expect((await town.open(leave, { 'List-Unsubscribe': 'One-Click' })).status).toBe(200);
    await site.report([31]);
    await town.api.settle();

    const subjects = (address: string) =>
      town.inbox.mailTo(address).map(({ subject }) => subject!.split(/[ :]/, 2).join(' '));
    expect(subjects(to)).toEqual([
      'Confirm your',
      'Confirm your',
      '[warning] Unconfirmed',
      '[warning] Resolved',
    ]);
    expect(subjects(stranger)).toEqual(Array(3).fill('Confirm your'));
    const flood = await Promise.all(
      Array.from({ length: 20 }, (_, i) => ask(`r${i}@stillwell.test`, mill)),
    );
    expect(flood.filter(({ status }) => status === 429)).toHaveLength(7);
  });
});

describe.concurrent('downstream warnings', () => {
  /** mill → weir → intake, 3.6 km apart at 1 m/s. The intake measures nothing. */
  async function river(name: string, velocity = 1) {
    const site = await town.site(name);
    const at = (station: string) => ({ site: name, station });
    for (const [upstream, downstream] of [
      ['mill', 'weir'],
      ['weir', 'intake'],
    ])
      await town.api.post('links', {
        upstream: at(upstream),
        downstream: at(downstream),
        length: 3600,
        velocity,
        dispersion: 20,
      });
    const write = (minutesAgo: number, values: number[]) =>
      town.api.post(
        '/write?precision=ms',
        values
          .map(
            (value, i) =>
              `turbidity,site=${name},station=mill value=${value} ${start - (minutesAgo - i) * MINUTE}`,
          )
          .join('\n'),
      );
    const start = Date.now();
    return {
      site,
      write,
      start,
      intake: await site.subscribe({ tags: at('intake') }),
      all: await site.subscribe(),
    };
  }

  it('gives the arrival window and peak, and is withdrawn with its cause', async () => {
    const { site, write, start, intake, all } = await river('spill');
    await write(20, [...Array(15).fill(5), ...Array(5).fill(105)]);
    await Promise.all([intake.awaitMessages(1), all.awaitMessages(1)]);

    const [cause, ...warnings] = await site.alerts();
    const { approaching } = warnings.find(({ tags }) => tags.station === 'intake')!;
    // Two hours' travel, spread by √(2DL/v³) = 537 s. Five minutes of it peak at 100 erf(150 / 537√2) above the usual.
    const arrival = start - 5 * MINUTE + 2 * HOUR;
    expect((arrival - approaching!.earliest) / MINUTE).toBeCloseTo(14.1, 0);
    expect((approaching!.latest - arrival) / MINUTE).toBeCloseTo(15.3, 0);
    expect(approaching).toMatchObject({
      causeId: cause.id,
      peak: expect.closeTo(27, 0),
      peakIfItLasts: 105,
    });
    expect(intake.bodies()[0].commonAnnotations).toMatchObject({
      summary:
        'Approaching, unconfirmed: turbidity{site=spill, station=intake} is above 25 upstream, at spill, mill',
      description: expect.stringContaining('expected to arrive between'),
    });

    await town.api.post(`alerts/${cause.id}/overrule`, { verdict: 'glitch' });
    await town.api.settle();
    expect(intake.messages()).toEqual(['firing intake', 'withdrawn intake']);
    expect(all.messages()).toEqual([
      'firing intake, firing mill, firing weir',
      'withdrawn intake, withdrawn mill, withdrawn weir',
    ]);
  });

  it('says once when the peak has grown, and stays until the plume has passed', async () => {
    const { site, write, intake } = await river('growing');
    await write(20, [...Array(10).fill(5), 30]);
    await intake.awaitMessages(1);
    await write(9, [...Array(8).fill(900), 5]);
    await intake.awaitMessages(2);
    await town.api.settle();
    expect(intake.messages()).toEqual(['firing intake', 'updated intake']);
    expect((await site.alerts()).map(({ state }) => state)).toEqual([
      'resolved',
      'firing',
      'firing',
    ]);
  });

  it('warns of a slow plume, though its cause is too old to tell of', async () => {
    const { write, intake, all } = await river('slow', 0.04);
    await write(26 * 60, [5, 5, 90, 5]);
    await Promise.all([intake.awaitMessages(1), all.awaitMessages(1)]);
    expect([all.messages(), intake.messages()]).toEqual([
      ['firing intake, firing weir'],
      ['firing intake'],
    ]);
  });

  it('gives none for a plume that has passed, or for a probe that is being cleaned', async () => {
    const { site, write, start, intake, all } = await river('passed');
    await write(600, [5, 5, 90, 5]);
    await all.awaitMessages(1);
    await town.api.post('visits', {
      tags: { site: 'passed', station: 'mill' },
      from: start - 5 * MINUTE,
      for: '1h',
    });
    await write(1, [90]);
    await site.alert(2);
    await town.api.settle();
    expect([all.messages(), intake.messages()]).toEqual([['late mill'], []]);
  });
});
