import { join } from 'node:path';
import type { SeriesName } from '#domain';
import { send } from '../api.js';
import { settled } from './measure.js';
import { freeAddress, startPeer } from './peer.js';

/** A private InfluxDB 1.x on loopback, with its request log and self-monitoring off. */
export async function startInfluxDb() {
  const address = await freeAddress();
  const url = `http://${address}`;
  const peer = await startPeer('influxd', 'influxdb', async (dir) => ({
    args: ['run', '-config', '/dev/null'],
    env: {
      INFLUXDB_REPORTING_DISABLED: 'true',
      INFLUXDB_BIND_ADDRESS: await freeAddress(),
      INFLUXDB_HTTP_BIND_ADDRESS: address,
      INFLUXDB_HTTP_LOG_ENABLED: 'false',
      INFLUXDB_MONITOR_STORE_ENABLED: 'false',
      INFLUXDB_META_DIR: join(dir, 'meta'),
      INFLUXDB_DATA_DIR: join(dir, 'data'),
      INFLUXDB_DATA_WAL_DIR: join(dir, 'wal'),
    },
    readyUrl: `${url}/ping`,
  }));
  const query = (text: string) => send(`${url}/query?db=bench&q=${encodeURIComponent(text)}`, '');
  await query('CREATE DATABASE bench');

  async function read({ metric, tags }: SeriesName) {
    const { results } = JSON.parse(
      await query(`SELECT value FROM ${metric} WHERE host = '${tags.host}'`),
    ) as { results: { series: { values: [string, number][] }[] }[] };
    const { values } = results[0].series[0];
    return { t: values.map(([time]) => Date.parse(time)), v: values.map(([, value]) => value) };
  }
  const flush = () => settled(peer.pid);
  return { ...peer, url, name: `InfluxDB ${peer.version}`, flush, read };
}
