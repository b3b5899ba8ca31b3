import type { SeriesName } from '#domain';
import { send } from '../api.js';
import { settled } from './measure.js';
import { freeAddress, startPeer } from './peer.js';

/** A private VictoriaMetrics on loopback. */
export async function startVictoriaMetrics(flags: string[] = []) {
  const address = await freeAddress();
  const url = `http://${address}`;
  const peer = await startPeer('victoria-metrics', 'victoria-metrics', (dir) => ({
    args: [
      `-storageDataPath=${dir}`,
      `-httpListenAddr=${address}`,
      '-retentionPeriod=100y',
      ...flags,
    ],
    readyUrl: `${url}/health`,
  }));

  /** Resolves once what it has acknowledged can be read, and its merges have ended. */
  async function flush(): Promise<void> {
    await send(`${url}/internal/force_flush`);
    await settled(peer.pid);
  }

  async function read({ metric, tags }: SeriesName) {
    const match = encodeURIComponent(`${metric}{host="${tags.host}"}`);
    const { timestamps, values } = JSON.parse(
      await send(`${url}/api/v1/export?match[]=${match}`),
    ) as Record<'timestamps' | 'values', number[]>;
    return { t: timestamps, v: values };
  }
  return { ...peer, url, name: `VictoriaMetrics ${peer.version}`, flush, read };
}
export type VictoriaMetrics = Awaited<ReturnType<typeof startVictoriaMetrics>>;
