import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { type Alert, HOUR, SECOND } from '#domain';
import { Background, Logger, type Loop } from '#platform';
import {
  Database,
  addRecipients,
  clearAnnouncements,
  dispatching,
  endLabels,
  forgetUnconfirmed,
  isDispatchDue,
  markAnswered,
  markChanged,
  nextAnnouncements,
  openCauses,
  placedAlerts,
} from '#storage';
import { findAudience } from './audience.js';
import { composeDue } from './compose.js';
import { warnDownstream } from './warnings.js';

const REVISE_WARNINGS_MS = 15 * SECOND;

/** Turns changes to alerts, and the passing of time, into messages. */
@Injectable()
export class Dispatcher implements OnApplicationBootstrap {
  private loop!: Loop;

  constructor(
    private readonly db: Database,
    private readonly background: Background,
    private readonly log: Logger,
  ) {}

  onApplicationBootstrap(): void {
    const { background, db } = this;
    this.loop = background.every('Dispatching alerts', SECOND, () => this.dispatch());
    db.listen(['outbox'], () => this.loop.wake());
    background.every('Revising downstream warnings', REVISE_WARNINGS_MS, async () => {
      for (const id of await openCauses(db))
        await dispatching(db, async (tx) => warnDownstream(tx, await placedAlerts(tx, [id])));
    });
    background.every('Forgetting unconfirmed addresses', HOUR, () =>
      dispatching(db, forgetUnconfirmed),
    );
  }

  private async dispatch(): Promise<void> {
    if (!(await isDispatchDue(this.db))) return;
    await dispatching(this.db, async (tx) => {
      const waiting = await nextAnnouncements(tx);
      // Looked at again, so that one message can hold an event and its warnings.
      if (await warnDownstream(tx, waiting)) {
        const known = new Set(waiting.map(({ outboxId }) => outboxId));
        waiting.push(
          ...(await nextAnnouncements(tx, 'warning')).filter(
            ({ outboxId }) => !known.has(outboxId),
          ),
        );
      }
      const { handled, audience } = await findAudience(tx, waiting);
      const ids = (which: (alert: Alert) => unknown) =>
        handled.flatMap(({ alert }) => (which(alert) ? [alert.id] : []));
      await clearAnnouncements(tx, handled);
      await endLabels(
        tx,
        ids(({ overruled }) => overruled),
      );
      await markChanged(
        tx,
        ids(() => true),
      );
      await markAnswered(
        tx,
        ids(({ acknowledged }) => acknowledged),
      );
      await addRecipients(tx, audience);
      await composeDue(tx, handled, this.log);
    });
    this.loop.wake();
  }
}
