import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { HOUR, SECOND } from '#domain';
import { Background, type Loop } from '#platform';
import {
  Database,
  addRecipients,
  dispatching,
  endLabels,
  forgetUnconfirmed,
  isDispatchDue,
  markChanged,
  openCauses,
  placedAlerts,
  takeAnnouncements,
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
      const announced = await takeAnnouncements(tx);
      // Taken now, so that one message can hold an event and its warnings.
      if (await warnDownstream(tx, announced)) {
        const warnings = await takeAnnouncements(tx, 'warning');
        announced.push(...warnings);
      }
      const idsOf = (some: typeof announced) => some.map(({ alert }) => alert.id);
      await endLabels(tx, idsOf(announced.filter(({ alert }) => alert.overruled)));
      await addRecipients(
        tx,
        await findAudience(
          tx,
          announced.filter(({ isNew }) => isNew),
        ),
      );
      await markChanged(tx, idsOf(announced));
      await composeDue(tx, announced);
    });
    this.loop.wake();
  }
}
