// The drills for many hosts. They share a cluster, and take turns.
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { MINUTE, SERVICES } from '#domain';
import { FORMAT_VERSION } from '../../libs/storage/src/migrations/index.js';
import { LOCKS } from '../../libs/storage/src/sql.js';
import { until } from '../support/api.js';
import { type Cluster, startCluster } from './cluster.js';
import { Drill, idOf, rankUndisturbed } from './drill.js';
import { holding } from './locks.js';
import type { Member } from './member.js';
import { HUB } from './network.js';
import { IS_ISOLATED } from './system.js';

type Host = Cluster['hosts'][number];

let cluster: Cluster;
let undisturbed: object[];

const all = (members: Member[], action: 'start' | 'stop' | 'freeze' | 'thaw') =>
  Promise.all(members.map(async (member) => member[action]()));

/** Waits until this many hosts are alive, and have equal shares of the partitions to evaluate. */
function sharedAmong(count: number, { api }: Host) {
  return until(`${count} to share the work`, async () => {
    const { services } = await api.get('status');
    const owners = await api.sql(
      'SELECT count(*)::int FROM log_cursors WHERE lease_until > now_ms() GROUP BY lease_owner',
    );
    expect(services).toEqual(Object.fromEntries(SERVICES.map((name) => [name, count])));
    expect(owners).toEqual(Array(count).fill({ count: 8 / count }));
    return true;
  });
}

/** The drill loses the host numbered `nth`, and is watched through the other. */
function hostDrill(
  name: string,
  nth: number,
  fail: (drill: Drill, lost: Host, left: Host) => Promise<unknown>,
) {
  it(name, { timeout: 10 * MINUTE }, async ({ annotate }) => {
    const { hosts, services } = cluster;
    const [lost, left] = [hosts[nth], hosts[1 - nth]];
    await Promise.all(hosts.map((host) => host.reconnect()));
    await all(services, 'start');
    await cluster.whole();
    await sharedAmong(2, left);
    undisturbed ??= await rankUndisturbed(left.api);
    const urls = hosts.map(({ api }) => api.server.url);
    const target = { api: left.api, services, undisturbed, urls, address: HUB };
    await annotate(await Drill.run(target, (drill) => fail(drill, lost, left)));
  });
}

/** Calls `lose` while alerts are being committed, and a run has just begun. */
async function midWork(drill: Drill, { api }: Host, lose: () => Promise<unknown>) {
  await holding(api, 'LOCK outbox IN SHARE MODE', async (committing) => {
    await committing(2);
    await drill.startRun();
    await lose();
  });
}

async function cutOff(drill: Drill, lost: Host, left: Host) {
  await midWork(drill, left, lost.cutOff);
  await drill.recover('cut off');
  await sharedAmong(1, left);

  await lost.reconnect();
  await takeBack(drill, lost, left);
}

async function takeBack(drill: Drill, lost: Host, left: Host) {
  await sharedAmong(2, left);
  await until('the host to be ready', () => lost.api.get('/readyz'));
  // With the other's workers stopped, the host that was lost must do their work.
  const workers = left.services.slice(1);
  await all(workers, 'stop');
  await drill.recover('back, and alone');
  await all(workers, 'start');
}

describe.runIf(IS_ISOLATED)('two hosts', () => {
  beforeAll(async () => void (cluster = await startCluster()));
  afterAll(() => cluster?.stop());

  it(
    'start at once on an empty database, and migrate it once',
    { timeout: 2 * MINUTE },
    async () => {
      const { hosts, services } = cluster;
      const [{ api }] = hosts;
      let started: Promise<unknown>;
      await holding(api, `SELECT pg_advisory_xact_lock(${LOCKS.migrate})`, (caught) => {
        started = all(services, 'start');
        return caught(services.length);
      });
      await started!;
      expect(await api.sql('SELECT FROM migrations')).toHaveLength(FORMAT_VERSION);
      expect(services.flatMap(({ crashes }) => crashes)).toEqual([]);
      for (const host of hosts) await until('readiness', () => host.api.get('/readyz'));
    },
  );

  hostDrill('one is cut off', 1, cutOff);

  hostDrill('one freezes', 1, async (drill, lost, left) => {
    await midWork(drill, left, () => all(lost.services, 'freeze'));
    await drill.recover('frozen').finally(() => all(lost.services, 'thaw'));
    await takeBack(drill, lost, left);
  });

  hostDrill('one shuts down, and finishes what it has begun', 1, async (drill, leaving, left) => {
    // So that the message is the leaving host's to send.
    const [, , , alerts] = left.services;
    await alerts.stop();
    let finish: () => void;
    const requests = await drill.misbehave((response, take) => (finish = take));
    let write: Promise<unknown>;
    let stopped: Promise<unknown>;
    await holding(left.api, 'LOCK series IN SHARE MODE', async () => {
      write = leaving.api.send('POST', '/write?precision=ms', { body: 'parting value=1 1000' });
      await until(
        'the write to wait',
        async () =>
          (
            await left.api.sql(
              `SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND client_addr = $1 AND query ~ 'key_hash'`,
              [leaving.address],
            )
          ).length,
      );
      stopped = all(leaving.services, 'stop');
      await until('it to refuse requests', () =>
        leaving.api.get('/healthz').then(
          () => false,
          () => true,
        ),
      );
    });
    finish!();
    await stopped!;

    expect(await write!).toMatchObject({ status: 204 });
    expect(await left.api.readings('parting')).toEqual({ t: [1000], v: [1] });
    for (const { output } of leaving.services) expect(output.at(-1)).toContain('"msg":"Stopped"');
    expect(await left.api.sql('SELECT FROM log_cursors WHERE lease_owner IS NOT NULL')).toEqual([]);
    await alerts.start();
    await drill.recover();
    await drill.ledger.end();
    await left.api.settle();
    const ids = requests().map(idOf);
    expect(ids).toEqual([...new Set(ids)]);
  });

  hostDrill('one is cut off with the Redis node that holds the queues', 0, async (...parts) => {
    await cluster.addReplica();
    await cutOff(...parts);
  });
});
