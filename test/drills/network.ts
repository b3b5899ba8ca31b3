// Hosts, as network namespaces on one switch. Only for use inside the namespace that run.sh makes.
import { resolve } from 'node:path';
import { Child } from '../../apps/cli/src/up/child.js';
import { until } from '../support/api.js';
import { run } from './system.js';

export const SUBNET = '10.77.0.0/24';
/** Our own address on the switch. */
export const HUB = '10.77.0.1';

const ip = (command: string) => run('ip', ...command.split(' '));

export async function startSwitch(): Promise<() => Promise<unknown>> {
  await ip('link add switch up type bridge');
  await ip(`address add ${HUB}/24 dev switch`);
  return () => ip('link delete switch');
}

export type Host = Awaited<ReturnType<typeof startHost>>;

/** The namespace and its cable last as long as a process that sleeps in it. */
export async function startHost(nth: number) {
  const address = `10.77.0.${10 + nth}`;
  const cable = `cable${nth}`;
  const keeper = new Child({
    name: address,
    command: 'unshare',
    args: ['--net', 'sh', '-c', 'echo ready; exec sleep infinity'],
    options: { cwd: resolve() },
    onLine: () => {},
  });
  await until(`the host ${address}`, () => keeper.output.stdout.length > 0);
  const launcher = ['nsenter', `--net=/proc/${keeper.pid}/ns/net`];
  await ip(`link add ${cable} up master switch type veth peer name eth0 netns ${keeper.pid}`);
  for (const step of ['link set lo up', 'link set eth0 up', `address add ${address}/24 dev eth0`])
    await run(launcher[0], launcher[1], 'ip', ...step.split(' '));
  return {
    address,
    /** Put before a command, to run that on this host. */
    launcher,
    /** Packets vanish both ways. Its link stays up, and no connection is told. */
    cutOff: () => ip(`link set ${cable} nomaster`),
    reconnect: () => ip(`link set ${cable} master switch`),
    stop: () => keeper.stop(),
  };
}
