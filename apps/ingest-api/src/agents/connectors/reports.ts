import { type OnApplicationShutdown, Injectable } from '@nestjs/common';
import { SECOND } from '#domain';
import { Background } from '#platform';
import { type ConnectorNews, Database, reportConnector } from '#storage';

const ERROR_LENGTH = 1000;

/** Gathers connectors' counts and errors, and saves them once a second rather than with each message. */
@Injectable()
export class ConnectorReports implements OnApplicationShutdown {
  private readonly unsaved = new Map<number, ConnectorNews>();

  constructor(
    private readonly db: Database,
    background: Background,
  ) {
    background.every("Saving connectors' counts", SECOND, () => this.save());
  }

  add(id: number, { stored = 0, skipped = 0, error }: Partial<ConnectorNews>): void {
    const earlier = this.unsaved.get(id);
    this.unsaved.set(id, {
      stored: stored + (earlier?.stored ?? 0),
      skipped: skipped + (earlier?.skipped ?? 0),
      error: error?.slice(0, ERROR_LENGTH) ?? earlier?.error,
    });
  }

  async onApplicationShutdown(): Promise<void> {
    await this.save().catch(() => {});
  }

  private async save(): Promise<void> {
    for (const id of Array.from(this.unsaved.keys())) {
      // Taken only now, as it may have grown while the one before was saved.
      const news = this.unsaved.get(id)!;
      this.unsaved.delete(id);
      await reportConnector(this.db, id, news).catch((error: unknown) => {
        this.add(id, news);
        throw error;
      });
    }
  }
}
