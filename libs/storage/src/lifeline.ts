import { Socket } from 'node:net';
import pg from 'pg';
import { SECOND } from '#domain';

/** NOTIFY channels. A notification only wakes a listener early: each also polls. */
export type Signal = 'log' | 'rules' | 'run_finished' | 'outbox' | 'deliveries' | 'streams';

export type Wake = (signal: Signal, payload: string) => void;

/** Counted rather than timed, so that a pause of our own is not taken for silence. */
const SILENT_TICKS = 8;
/** Connecting takes a dozen turns of the event loop, so a tick that we spent computing does not count. */
const COMPUTING_LOAD = 0.9;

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
  private isUnanswered = false;
  private silentTicks = 0;

  constructor(private readonly url: string) {}

  readonly newSocket = (): Socket => {
    // After a shorter silence, only a probe shows that Postgres has given up on this connection.
    const socket = new Socket().setKeepAlive(true, 5 * SECOND);
    this.sockets.add(socket);
    return socket.once('close', () => this.sockets.delete(socket));
  };

  /** With nothing to listen for, it connects only while `isBusy` says that queries are under way. */
  start(isBusy: () => boolean): void {
    let busyTicks = 0;
    let used = performance.eventLoopUtilization();
    this.timer = setInterval(() => {
      busyTicks = isBusy() ? busyTicks + 1 : 0;
      const { utilization } = performance.eventLoopUtilization(used);
      used = performance.eventLoopUtilization();
      if (this.isUnanswered && utilization < COMPUTING_LOAD) this.countSilence();
      if (this.asking) return;
      if (this.listeners.length > 0 || busyTicks > 1 || this.isUnanswered) this.ask();
      else if (busyTicks === 0) this.hangUp();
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

  private countSilence(): void {
    if (++this.silentTicks % SILENT_TICKS === 0)
      for (const socket of this.sockets) socket.destroy();
  }

  private hangUp(): void {
    void this.client?.end();
    this.client = undefined;
  }

  private ask(): void {
    const onAnswer = () => {
      this.isUnanswered = false;
      this.silentTicks = 0;
    };
    this.isUnanswered = true;
    this.asking = this.renew()
      .then(onAnswer, (error: unknown) => {
        // A refusal by Postgres is an answer. "No route to host" is not.
        if (error instanceof pg.DatabaseError) onAnswer();
        this.hangUp();
      })
      .finally(() => (this.asking = undefined));
  }

  private async renew(): Promise<void> {
    if (!this.client) {
      this.client = new pg.Client({
        connectionString: this.url,
        application_name: 'stillwell',
        stream: this.newSocket,
      });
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
