import { DEFAULT_PORT, localUrl } from '#domain/light';
import { LOOPBACK, tryPort } from './ports.js';

/**
 * Where ingest-api will listen, and the URL that reaches it from this machine. The port is tried
 * first, or another server's /readyz would pass for ours.
 */
export async function chooseAddress(portOption?: number): Promise<{ port: number; url: string }> {
  const host = process.env.STILLWELL_HOST || LOOPBACK;
  const port = portOption ?? Number(process.env.STILLWELL_PORT || DEFAULT_PORT);
  if (!Number.isInteger(port) || port < 1 || port > 65535) {
    const setting = portOption === undefined ? 'STILLWELL_PORT' : '--port';
    throw new Error(`${setting} must be a whole number from 1 to 65535.`);
  }

  try {
    await tryPort(port, host);
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    const problem =
      code === 'EADDRINUSE'
        ? `Port ${port} is already in use. Choose another with --port.`
        : `Cannot listen on ${host} port ${port}: ${message}`;
    throw new Error(problem, { cause });
  }

  return { port, url: localUrl(host, port) };
}
