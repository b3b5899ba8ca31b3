import { once } from 'node:events';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { readServerRecord, type ServerRecord } from '../data-dir.js';

const SOCKET = 'lock';
/** The limit on macOS. Linux allows four more. */
const LONGEST_SOCKET_PATH = 103;

/**
 * Claims a data directory, and returns the function that gives it back.
 *
 * The lock is a listening socket. Unlike a pid file it lapses the moment its owner dies, and
 * cannot be mistaken for a process that took the same pid after a reboot.
 */
export async function lockDataDir(data: string): Promise<() => void> {
  const server = createServer((socket) => socket.destroy());
  await withShortPath(data, async (directory) => {
    const path = join(directory, SOCKET);
    const listen = () => once(server.listen(path), 'listening');
    try {
      await listen();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
      if (await answers(path)) throw new Error(refusal(data));
      rmSync(path, { force: true });
      await listen();
    }
  });
  return () => {
    rmSync(join(data, SOCKET), { force: true });
    server.close();
  };
}

/** The record of the `up` that holds the directory. One that was killed leaves its record behind. */
export async function runningServer(data: string): Promise<ServerRecord | undefined> {
  const record = readServerRecord(data);
  const isHeld = record && (await withShortPath(data, (path) => answers(join(path, SOCKET))));
  return isHeld ? record : undefined;
}

async function withShortPath<T>(directory: string, use: (path: string) => Promise<T>) {
  if (Buffer.byteLength(join(directory, SOCKET)) <= LONGEST_SOCKET_PATH) return use(directory);
  const parent = mkdtempSync('/tmp/stillwell-');
  try {
    symlinkSync(directory, join(parent, 'data'));
    return await use(join(parent, 'data'));
  } finally {
    rmSync(parent, { recursive: true });
  }
}

async function answers(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    return !['ECONNREFUSED', 'ENOENT'].includes((error as NodeJS.ErrnoException).code ?? '');
  } finally {
    socket.destroy();
  }
}

function refusal(data: string): string {
  const record = readServerRecord(data);
  const where = record ? ` at ${record.url} (pid ${record.pids.supervisor})` : '';
  return `Stillwell is already running${where} on ${data}. Stop it, or choose another --data.`;
}
