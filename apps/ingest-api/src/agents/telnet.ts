// OpenTSDB's telnet protocol. It has no authentication, so it is off until a port is set.
import { once } from 'node:events';
import { type Server, type Socket, createServer } from 'node:net';
import { type BeforeApplicationShutdown, Injectable, type OnModuleInit } from '@nestjs/common';
import { InputError, MINUTE, SECOND, messageOf, quote } from '#domain';
import { PutLineParser } from '#formats';
import { Config, Logger } from '#platform';
import { Ingest } from '../readings/ingest.js';

const MAX_CONNECTIONS = 2000;
const MAX_LINE_BYTES = 64 * 1024;
/** What gathers on one connection during a commit. Past this, TCP holds the sender back. */
const GATHERED_BYTES = 128 * 1024;
const UNREAD_ANSWER_BYTES = 16 * 1024;
const QUIET_MS = 100;
const DRAIN_MS = 2 * SECOND;

/** Most agents never read our answers, which must not pile up. */
function say(socket: Socket, line: string, room = UNREAD_ANSWER_BYTES): void {
  if (socket.writable && socket.writableLength < room) socket.write(`${line}\n`);
}

@Injectable()
export class Telnet implements OnModuleInit, BeforeApplicationShutdown {
  private readonly parser = new PutLineParser('telnet');
  private readonly sessions = new Map<Socket, Promise<void>>();
  private readonly stopping = new AbortController();
  private server: Server | undefined;

  constructor(
    private readonly ingest: Ingest,
    private readonly config: Config,
    private readonly log: Logger,
  ) {}

  async onModuleInit(): Promise<void> {
    const { STILLWELL_TELNET_PORT: port, STILLWELL_TELNET_HOST: host } = this.config.env;
    if (port === undefined) return;
    const options = {
      allowHalfOpen: true,
      keepAlive: true,
      keepAliveInitialDelay: MINUTE,
      highWaterMark: GATHERED_BYTES,
    };
    this.server = createServer(options, (socket) => {
      // The loop that reads the socket hears of its errors.
      socket.on('error', () => {});
      this.sessions.set(socket, this.serve(socket));
    });
    this.server.maxConnections = MAX_CONNECTIONS;
    await once(this.server.listen(port, host), 'listening').catch((error: unknown) => {
      throw new Error(`STILLWELL_TELNET_PORT: ${messageOf(error)}`);
    });
    this.server.on('error', (error) => this.log.failed('Telnet', error));
  }

  /** Nothing is acknowledged here, so senders are asked to leave, and what they have sent is stored. */
  async beforeApplicationShutdown(): Promise<void> {
    this.server?.close();
    for (const socket of this.sessions.keys()) socket.end();
    const cutOff = setTimeout(() => {
      this.stopping.abort();
      for (const socket of this.sessions.keys()) socket.destroy();
    }, DRAIN_MS);
    await Promise.all(this.sessions.values());
    clearTimeout(cutOff);
  }

  private async serve(socket: Socket): Promise<void> {
    let rest: Buffer = Buffer.alloc(0);
    let quiet: NodeJS.Timeout | undefined;
    try {
      for await (const chunk of socket.iterator({ destroyOnReturn: false })) {
        // Many agents write and close. An answer would reset the connection and lose what is still
        // on its way, so answers wait until the sender pauses.
        clearTimeout(quiet);
        if (!socket.writableCorked) socket.cork();
        const bytes = Buffer.concat([rest, chunk as Buffer]);
        rest = bytes.subarray(bytes.lastIndexOf('\n') + 1);
        if (rest.length < bytes.length)
          await this.take(bytes.subarray(0, bytes.length - rest.length), socket);
        if (rest.length > MAX_LINE_BYTES)
          throw new InputError(`a line is longer than ${MAX_LINE_BYTES} bytes`);
        quiet = setTimeout(() => socket.uncork(), QUIET_MS);
      }
      // It may have been cut off within a number or a tag.
      if (rest.length > 0) throw new InputError('the last line has no newline, and was not stored');
    } catch (error) {
      if (error instanceof InputError) say(socket, `error: ${error.message}`);
      else if (!socket.destroyed) this.log.failed('Telnet', error);
    }
    socket.destroySoon();
    this.sessions.delete(socket);
  }

  private async take(lines: Buffer, socket: Socket): Promise<void> {
    const commands: string[] = [];
    const parsed = this.parser.parse(lines, (line) => commands.push(line));
    // Any web page can make a browser post to this port, with lines of its choice as the body.
    if (commands.some((line) => / HTTP\/[\d.]+$|^host:/i.test(line)))
      throw new InputError('this port takes put lines, not HTTP');

    await this.ingest.storePatiently(parsed, this.stopping.signal);
    // These leave room for the answers that a sender waits for.
    for (const { cause } of parsed.errors)
      say(socket, `put: illegal argument: ${cause}`, UNREAD_ANSWER_BYTES / 2);
    for (const command of commands) {
      // tcollector asks this, and leaves a server that does not answer.
      if (command === 'version') say(socket, 'Stillwell, speaking the put protocol of OpenTSDB 2');
      else if (command === 'exit') socket.destroySoon();
      else say(socket, `unknown command: ${quote(command)}. Try put, version or exit.`);
    }
    if (commands.includes('version')) socket.uncork();
  }
}
