// What Stillwell costs while nothing is asked of it. There is no peer.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND, SERVICES } from '#domain';
import { BIN, type Stillwell, cleanEnvironment } from '../../test/support/stillwell.js';
import type { Api } from '../api.js';
import { cpuSeconds, memoryMb, printTable, scaled, spread, timed } from './measure.js';

const PROCESSES = ['supervisor', ...SERVICES, 'postgres', 'redis'] as const;
/** Longer than a pool keeps a spare connection, and than V8 waits to shrink a heap. */
const REST_MS = 40 * SECOND;
const WINDOW_MS = 5 * SECOND;
const ROUNDS = 5;
const STATIONS = 40;

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

function childrenOf(pid: number): number[] {
  const list = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8');
  return list.split(' ').filter(Boolean).map(Number);
}

/** Its resident memory, with each shared page divided among the processes that map it. */
function shareMb(pid: number): number {
  try {
    return (
      Number(/^Pss:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1]) / 1000
    );
  } catch {
    return 0;
  }
}

/** Each named process with its helpers: Postgres's backends, and the supervisor's watchdogs. */
function groups(server: Stillwell): number[][] {
  const named = PROCESSES.map((name) => server.pid(name));
  return named.map((pid) => [pid, ...childrenOf(pid).filter((child) => !named.includes(child))]);
}

async function measureRest(server: Stillwell, state: string): Promise<string[]> {
  await sleep(REST_MS);
  const [shares, residents, loads]: number[][] = [[], [], []];
  for (let round = 0; round < ROUNDS; round++) {
    const before = cpuSeconds(server.pid('supervisor'));
    const [ms] = await timed(() => sleep(WINDOW_MS));
    loads.push((100 * SECOND * (cpuSeconds(server.pid('supervisor')) - before)) / ms);
    shares.push(sum(groups(server).flat().map(shareMb)));
    residents.push(sum(groups(server).flat().map(memoryMb)));
  }
  const each = groups(server).map(
    (pids, i) => `${PROCESSES[i]} ${sum(pids.map(shareMb)).toFixed(0)}`,
  );
  return [
    state,
    spread(shares, 'MB'),
    spread(residents, 'MB'),
    spread(loads, '%'),
    each.join(', '),
  ];
}

/** A year of a river network, watched by a rule and ranked once. */
async function work(api: Api): Promise<void> {
  const select = { metric: 'turbidity' };
  await api.post('rules', { name: 'Turbid', select, when: { above: 25 } });
  const [count, cadenceMs] = [scaled(35_040), 15 * 60 * SECOND];
  const start = Date.now() - count * cadenceMs;
  for (let station = 0; station < STATIONS; station++) {
    const lines = Array.from({ length: count }, (_, i) => {
      const value = (5 + Math.sin(i * i + station)).toFixed(2);
      return `turbidity,station=s${station} value=${value} ${start + i * cadenceMs}`;
    });
    await api.call('/write?precision=ms', lines.join('\n'));
  }
  await api.packed();
  await api.run({ kind: 'rank', select });
}

async function startUp(label: string, args: string[]): Promise<string[]> {
  const run = async () => execFileSync(process.execPath, args, { env: cleanEnvironment() });
  const times: number[] = [];
  for (let round = 0; round < 2 * ROUNDS; round++) times.push((await timed(run))[0]);
  return [label, spread(times, 'ms')];
}

export async function idle(api: Api): Promise<void> {
  const { server } = api;
  const fresh = await measureRest(server, 'Just started');
  await work(api);
  printTable(
    ['Idle', 'Memory (PSS)', 'RSS added up', 'CPU, of one core', 'PSS of each, MB'],
    [fresh, await measureRest(server, `After a year of ${STATIONS} stations`)],
  );
  printTable(
    ['Command', 'Time'],
    [
      await startUp('Node alone', ['-e', '']),
      await startUp('`stillwell --help`', [BIN, '--help']),
      await startUp('`stillwell status`', [BIN, 'status', '--data', server.data]),
    ],
  );
}
