import type { Preset } from '#domain';

/** An idle host repeats its figures exactly, so none of them can be frozen. */
export const host: Preset = {
  cpu: {
    aliases: ['cpu_usage', 'cpu_percent', 'cpu_usage_active', 'cpu_usage_user', 'sys.cpu.user'],
    possible: { min: -1 },
    restsAt: 'any',
    confirmedBy: [
      { metric: 'load', moves: 'with' },
      { metric: 'latency', moves: 'with' },
    ],
  },
  load: {
    aliases: ['load1', 'system_load1', 'node_load1', 'proc.loadavg.1min'],
    possible: { min: 0 },
    restsAt: 'any',
    confirmedBy: [{ metric: 'latency', moves: 'with' }],
  },
  memory: {
    aliases: ['mem', 'memory_usage', 'mem_used_percent'],
    possible: { min: 0 },
    restsAt: 'any',
    confirmedBy: [{ metric: 'swap', moves: 'with' }],
  },
  swap: { aliases: ['swap_used_percent'], possible: { min: 0 }, restsAt: 'any' },
  disk: {
    aliases: ['disk_usage', 'disk_used_percent'],
    possible: { min: 0 },
    restsAt: 'any',
    confirmedBy: [],
  },
  network: { aliases: ['net'], restsAt: 'any' },
  latency: {
    aliases: ['response_time'],
    restsAt: 'any',
    confirmedBy: [
      { metric: 'errors', moves: 'with' },
      { metric: 'load', moves: 'with' },
    ],
  },
  errors: {
    aliases: ['error_rate'],
    restsAt: 'any',
    confirmedBy: [{ metric: 'latency', moves: 'with' }],
  },
};
