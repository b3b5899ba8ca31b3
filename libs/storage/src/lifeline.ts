import { Socket } from 'node:net';
import pg from 'pg';
import { SECOND } from '#domain';

/** NOTIFY channels. A notification only wakes a listener early: each also polls. */
export type Signal = 'log' | 'rules' | 'run_finished' | 'outbox' | 'deliveries' | 'streams';

export type Wake = (signal: Signal, payload: string) => void;

/** Counted rather than timed, so that a pause of our own is not taken for silence. */
const SILENT_TICKS = 8;

/**
 * A process's one connection outside the pool. It hears notifications, and asks Postgres something
 * each second. When packets vanish, TCP would leave a query waiting for a quarter of an hour, so
 * once Postgres falls silent this ends every connection.
 */
export class Lifeline {
  private readonly sockets = new Set<Socket>();
  private readonly listeners: { signals: Signal[]; wake: Wake }[] = [];
  private client: pg.Client | undefined;
  private timer: NodeJS.Timeout | undefined;
  private asking: Promise<void> | undefined;
  private silentTicks = 0;

  constructor(private readonly url: string) {}

  readonly newSocket = (): Socket => {
    const socket = new Socket();
    this.sockets.add(socket);
    return socket.once('close', () => this.sockets.delete(socket));
  };

  start(): void {
    this.timer = setInterval(() => {
      if (!this.asking) this.ask();
      else if (++this.silentTicks >= SILENT_TICKS)
        for (const socket of this.sockets) socket.destroy();
    }, SECOND).unref();
  }

  listen(signals: Signal[], wake: Wake): void {
    this.listeners.push({ signals, wake });
    if (!this.asking) this.ask();
  }

  async end(): Promise<void> {
    clearInterval(this.timer);
    await this.asking;
    await this.client?.end();
  }

  private ask(): void {
    this.asking = this.renew()
      .catch(() => {
        void this.client?.end();
        this.client = undefined;
      })
      .finally(() => {
        this.asking = undefined;
        this.silentTicks = 0;
      });
  }

  private async renew(): Promise<void> {
    if (!this.client) {
      this.client = new pg.Client({ connectionString: this.url, stream: this.newSocket });
      // The next question fails too.
      this.client.on('error', () => {});
      this.client.on('notification', ({ channel, payload = '' }) => {
        for (const { signals, wake } of this.listeners)
          if (signals.includes(channel as Signal)) wake(channel as Signal, payload);
      });
      await this.client.connect();
    }
    // Listening again is harmless, and an empty statement is answered too.
    const signals = this.listeners.flatMap((listener) => listener.signals);
    await this.client.query(signals.map((signal) => `LISTEN ${signal};`).join('') || ';');
  }
}
