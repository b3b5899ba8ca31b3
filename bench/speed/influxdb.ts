import { join } from 'node:path';
import { send } from '../api.js';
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
  return { ...peer, url, name: `InfluxDB ${peer.version}`, query };
}
