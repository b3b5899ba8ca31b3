import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { request } from 'undici';
import { MINUTE, SECOND, SERVICES, durationMs } from '#domain';
import { Background, Config, Queues } from '#platform';
import { Database, alertingLagMs, isDiskFull, liveServices } from '#storage';

const LONGEST_LAG_MS = 5 * MINUTE;
const TIMEOUT_MS = 10 * SECOND;

/** Calls an outside monitor for as long as a reading could still become a message. Its silence is the alarm. */
@Injectable()
export class Heartbeat implements OnApplicationBootstrap {
  private nextAt = 0;

  constructor(
    private readonly db: Database,
    private readonly queues: Queues,
    private readonly background: Background,
    private readonly config: Config,
  ) {}

  onApplicationBootstrap(): void {
    const { STILLWELL_HEARTBEAT_URL: url, STILLWELL_HEARTBEAT_EVERY: every } = this.config.env;
    if (!url) return;
    // Asked more often than it is due, so that one bad moment does not cost a whole beat.
    this.background.every(
      'Calling the heartbeat URL',
      Math.min(2 * SECOND, durationMs(every)),
      async () => {
        if (Date.now() < this.nextAt || !(await this.isWell())) return;
        const { statusCode, body } = await request(url, {
          signal: AbortSignal.timeout(TIMEOUT_MS),
        });
        await body.dump();
        this.nextAt = Date.now() + durationMs(every);
        if (statusCode >= 300) throw new Error(`it answered ${statusCode}`);
      },
    );
  }

  private async isWell(): Promise<boolean> {
    const live = await liveServices(this.db);
    return (
      this.queues.isUp &&
      SERVICES.every((name) => live[name]) &&
      !(await isDiskFull(this.db)) &&
      (await alertingLagMs(this.db)) < LONGEST_LAG_MS
    );
  }
}
