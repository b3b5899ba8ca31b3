// Two hosts that each run every service, around one Postgres and a Redis Cluster.
import { appendFile, mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { SERVICES } from '#domain';
import { Child } from '../../apps/cli/src/up/child.js';
import { requirePostgres, requireRedis } from '../../apps/cli/src/up/install.js';
import { preparePostgres } from '../../apps/cli/src/up/postgres.js';
import { pingPostgres, pingRedis } from '../../apps/cli/src/up/probes.js';
import { createServerHome } from '../../apps/cli/src/up/server-home.js';
import { Api, until } from '../support/api.js';
import { HUB, SUBNET, startHost, startSwitch } from './network.js';
import { TOKEN, logAs, scratchDirectory, serviceMember, tellRedis } from './system.js';

const PORT = 4242;
const SLOTS = 16_384;

/** As `up` makes it, but open to the switch. Its database `postgres` is empty, so we use that. */
async function startPostgres(data: string) {
  const onLine = logAs('postgres');
  const url = new URL(
    'postgres',
    (await preparePostgres({ data, onLine, notify: console.error })).url,
  );
  url.hostname = HUB;
  const { path, account } = createServerHome(join(data, 'postgres'), 'postgres');
  await appendFile(`${path}/cluster/pg_hba.conf`, `host all all ${SUBNET} scram-sha-256\n`);
  const child = new Child({
    name: 'postgres',
    command: join(await requirePostgres(undefined, console.error), 'postgres'),
    args: ['-D', `${path}/cluster`, '-h', HUB, '-p', url.port, '-k', ''],
    options: { ...account, cwd: '/' },
    onLine,
    stopSignal: 'SIGINT',
  });
  await until('Postgres', () => pingPostgres(url.href).then(() => true));
  return { url: url.href, stop: () => child.stop() };
}

async function startRedisNode(data: string, { address, launcher }, port = 6379) {
  const name = `redis-${address}-${port}`;
  await mkdir(join(data, name));
  const [command, ...args] = [...launcher, await requireRedis(console.error), '-'];
  const input = `bind ${address}
    port ${port}
    protected-mode no
    save ""
    cluster-enabled yes
    cluster-node-timeout 4000
    cluster-require-full-coverage no
    repl-diskless-sync-delay 0\n`;
  const options = { cwd: join(data, name) };
  const child = new Child({ name, command, args, input, options, onLine: logAs(name) });
  const url = `redis://${address}:${port}`;
  await until(name, () => pingRedis(url).then(() => true));
  const tell = (...words: [string, ...(string | number)[]]) => tellRedis(url, ...words);
  return { address, port, tell, stop: () => child.stop() };
}

export type Cluster = Awaited<ReturnType<typeof startCluster>>;

/** The services are left for the caller to start. */
export async function startCluster() {
  const data = await scratchDirectory();
  const stopSwitch = await startSwitch();
  const machines = await Promise.all([0, 1].map(startHost));
  const postgres = await startPostgres(data);

  // The first node, and so the first host, gets the slot that holds all our keys.
  const nodes = await Promise.all(
    [...machines, { address: HUB, launcher: [] }].map((machine) => startRedisNode(data, machine)),
  );
  const ours = (await nodes[0].tell('CLUSTER', 'KEYSLOT', '{stillwell}')) as number;
  const masters = nodes.length;
  const slots = Array.from({ length: SLOTS }, (_, slot) => slot);
  for (const [nth, { tell }] of nodes.entries()) {
    const share = slots.filter(
      (slot) => Math.floor((((slot - ours + SLOTS) % SLOTS) * masters) / SLOTS) === nth,
    );
    await tell('CLUSTER', 'ADDSLOTS', ...share);
    await tell('CLUSTER', 'SET-CONFIG-EPOCH', nth + 1);
  }
  const meet = (node) => node.tell('CLUSTER', 'MEET', nodes[0].address, nodes[0].port);
  const whole = () =>
    until('the Redis Cluster to be whole', async () => {
      const views = await Promise.all(nodes.map(({ tell }) => tell('CLUSTER', 'INFO')));
      const facts = ['state:ok', `slots_ok:${SLOTS}`, `known_nodes:${nodes.length}`];
      return views.every((view) => facts.every((fact) => (view as string).includes(fact)));
    });
  await Promise.all(nodes.slice(1).map(meet));
  await whole();

  const [first, ...others] = nodes.map(({ address, port }) => `${address}:${port}`);
  const hosts = machines.map((machine) => {
    const settings = {
      DATABASE_URL: postgres.url,
      REDIS_URL: `redis://${first}?cluster=${others.join()}`,
      STILLWELL_HOST: machine.address,
      STILLWELL_PORT: String(PORT),
      STILLWELL_PUBLIC_URL: 'https://stillwell.example.org',
      STILLWELL_WEBHOOK_ALLOW: HUB,
      STILLWELL_AUTO_RANK: 'false',
    };
    const url = `http://${machine.address}:${PORT}`;
    return {
      ...machine,
      services: SERVICES.map((name) => serviceMember(name, settings, machine)),
      api: new Api({ url, token: TOKEN, databaseUrl: postgres.url }),
    };
  });
  const services = hosts.flatMap((host) => host.services);

  return {
    hosts,
    services,
    whole,

    /** Gives the first host's Redis node a replica on the second host. */
    async addReplica(): Promise<void> {
      const replica = await startRedisNode(data, machines[1], 6380);
      nodes.push(replica);
      await meet(replica);
      await whole();
      await replica.tell(
        'CLUSTER',
        'REPLICATE',
        (await nodes[0].tell('CLUSTER', 'MYID')) as string,
      );
      await until('the replica to catch up', async () =>
        ((await replica.tell('INFO', 'replication')) as string).includes('master_link_status:up'),
      );
    },

    async stop(): Promise<void> {
      for (const group of [services, [postgres, ...nodes], machines])
        await Promise.all(group.map((part) => part.stop()));
      await stopSwitch();
      await rm(data, { recursive: true });
    },
  };
}
