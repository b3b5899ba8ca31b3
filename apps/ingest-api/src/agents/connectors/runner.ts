import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type BeforeApplicationShutdown, Injectable } from '@nestjs/common';
import { SECOND, messageOf } from '#domain';
import { Background, Logger, type Loop } from '#platform';
import {
  CONNECTOR_LEASE_MS,
  Database,
  type LeasedConnector,
  leaseConnectors,
  releaseConnectors,
} from '#storage';
import { Ingest } from '../../readings/ingest.js';
import type { Link, Session } from './link.js';
import { ConnectorReports } from './reports.js';

const RENEW_MS = 2 * SECOND;
const FIRST_RETRY_MS = SECOND / 2;
const LAST_RETRY_MS = 15 * SECOND;

/** A broker's client is loaded only once a connector needs it. */
async function sessionFor({ settings }: LeasedConnector, link: Link): Promise<Session> {
  switch (settings.type) {
    case 'mqtt':
      return (await import('./mqtt.js')).mqttSession(settings, link);
    case 'kafka-in':
      return (await import('./kafka-in.js')).kafkaInSession(settings, link);
    case 'kafka-out':
      return (await import('./kafka-out.js')).kafkaOutSession(settings, link);
  }
}

interface Running {
  version: number;
  isConnected: boolean;
  stopper: AbortController;
  ended?: Promise<void>;
}

/** Runs the connectors whose leases this process holds, and takes over any that are left. */
@Injectable()
export class ConnectorRunner implements BeforeApplicationShutdown {
  private readonly owner = randomUUID();
  private readonly running = new Map<number, Running>();
  private readonly loop: Loop;
  private lapse: NodeJS.Timeout | undefined;

  constructor(
    private readonly db: Database,
    private readonly ingest: Ingest,
    private readonly reports: ConnectorReports,
    private readonly log: Logger,
    background: Background,
  ) {
    this.loop = background.every('Running connectors', RENEW_MS, () => this.turn());
  }

  /** Acts on an edit now, rather than at the next renewal. */
  wake(): void {
    this.loop.wake();
  }

  async beforeApplicationShutdown(): Promise<void> {
    await this.loop.stop();
    this.stopAll();
    await Promise.all(Array.from(this.running.values(), ({ ended }) => ended!));
    await releaseConnectors(this.db, this.owner).catch(() => {});
  }

  private stopAll(): void {
    for (const { stopper } of this.running.values()) stopper.abort();
  }

  private async turn(): Promise<void> {
    const askedAt = Date.now();
    const connected = [...this.running].filter(
      ([, one]) => one.isConnected && !one.stopper.signal.aborted,
    );
    const leased = await leaseConnectors(
      this.db,
      this.owner,
      connected.map(([id]) => id),
    );
    // Cut off from Postgres, we must have stopped by the time another process may start.
    clearTimeout(this.lapse);
    this.lapse = setTimeout(
      () => this.stopAll(),
      askedAt + CONNECTOR_LEASE_MS - Date.now(),
    ).unref();

    for (const [id, { version, stopper }] of this.running)
      if (!leased.some((one) => one.id === id && one.version === version)) stopper.abort();
    for (const connector of leased) {
      if (this.running.has(connector.id)) continue;
      const running: Running = {
        version: connector.version,
        isConnected: false,
        stopper: new AbortController(),
      };
      this.running.set(connector.id, running);
      running.ended = this.keepConnected(connector, running).finally(() => {
        this.running.delete(connector.id);
        this.wake();
      });
    }
  }

  private async keepConnected(connector: LeasedConnector, running: Running): Promise<void> {
    const { id, installation, settings } = connector;
    const { signal } = running.stopper;
    const setConnected = (isConnected: boolean) => {
      if (running.isConnected !== isConnected) queueMicrotask(() => this.wake());
      running.isConnected = isConnected;
    };
    const link: Link = {
      id,
      installation,
      signal,
      owner: this.owner,
      db: this.db,
      ingest: this.ingest,
      onConnected: () => setConnected(true),
      report: (news) => this.reports.add(id, news),
    };
    let session: Session | undefined;
    for (
      let retryMs = FIRST_RETRY_MS;
      !signal.aborted;
      retryMs = Math.min(2 * retryMs, LAST_RETRY_MS)
    ) {
      const startedAt = Date.now();
      try {
        session ??= await sessionFor(connector, link);
        await session();
      } catch (error) {
        if (signal.aborted) break;
        link.report({ error: messageOf(error) });
        this.log.failed(`Connector ${settings.name}`, error);
      }
      if (running.isConnected && Date.now() - startedAt > LAST_RETRY_MS) retryMs = FIRST_RETRY_MS;
      setConnected(false);
      await sleep(retryMs, undefined, { signal }).catch(() => {});
    }
  }
}
