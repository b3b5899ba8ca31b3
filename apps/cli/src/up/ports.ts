import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';

export const LOOPBACK = '127.0.0.1';

/** Listens on a port for a moment, and throws what a server would meet there. */
export async function tryPort(port: number, host = LOOPBACK): Promise<number> {
  const server = createServer((socket) => socket.destroy()).listen(port, host);
  await once(server, 'listening');
  const address = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return address.port;
}

// Below the range from which outgoing connections take their ports, as one of those could take ours
// before the server binds it, or while it restarts.
const PRIVATE_PORTS = { from: 12_000, to: 32_000 };

/** The preferred loopback port when it is free, and otherwise any free one. */
export async function freePort(preferred?: number): Promise<number> {
  try {
    return await tryPort(preferred || randomInt(PRIVATE_PORTS.from, PRIVATE_PORTS.to));
  } catch (error) {
    if (!preferred && (error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    return freePort();
  }
}
