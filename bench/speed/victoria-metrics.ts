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
  return { ...peer, url, name: `VictoriaMetrics ${peer.version}`, flush };
}
export type VictoriaMetrics = Awaited<ReturnType<typeof startVictoriaMetrics>>;
