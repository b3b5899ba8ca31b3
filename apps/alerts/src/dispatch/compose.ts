import { MINUTE, type News, type Notice, type PlacedAlert, type Recipient } from '#domain';
import type { Logger } from '#platform';
import { type GroupOutcome, type GroupTurn, decideGroup, silencer } from '#routing';
import {
  type NewDelivery,
  type NewRecipient,
  type Note,
  type Sql,
  addDeliveries,
  addRecipients,
  addToTimeline,
  dueGroups,
  placedAlerts,
  recentSilences,
  saveRecipients,
  subscribersByIds,
} from '#storage';

const WHY: Record<Notice['kind'], string> = {
  firing: 'it matches the subscription',
  late: 'it matches the subscription, though it is already over',
  escalated: 'it was escalated here',
  reminder: 'it is still firing, and nobody has acknowledged it',
  updated: 'the expected peak has grown',
  acknowledged: 'it was acknowledged',
  resolved: 'it has ended',
  withdrawn: 'its verdict was overruled',
};

/** One subscriber's settings must never keep the others from being told. */
function decideApart(log: Logger, turn: GroupTurn): GroupOutcome {
  try {
    return decideGroup(turn);
  } catch (error) {
    log.failed(`Deciding what to tell subscription ${turn.subscriber.id}`, error);
    const later = {
      hold: 'deciding on it failed, and the log has the cause',
      dueAt: turn.nowMs + MINUTE,
    };
    return {
      decisions: turn.due.map((recipient) => ({ next: { ...recipient, ...later }, notes: [] })),
      messages: [],
    };
  }
}

/** Makes the messages of every group that is due. `announced` alerts are told as they were announced. */
export async function composeDue(tx: Sql, announced: PlacedAlert[], log: Logger): Promise<void> {
  const { groups, nowMs } = await dueGroups(tx);
  if (groups.length === 0) return;
  const alerts = new Map(announced.map((placed) => [placed.alert.id, placed]));
  const unknown = new Set(
    groups.flatMap(({ due }) => due.map(({ alertId }) => alertId)).filter((id) => !alerts.has(id)),
  );
  if (unknown.size > 0)
    for (const placed of await placedAlerts(tx, [...unknown])) alerts.set(placed.alert.id, placed);
  const found = await subscribersByIds(
    tx,
    groups.map(({ subscriptionId }) => subscriptionId),
  );
  const subscribers = new Map(found.map((subscriber) => [subscriber.id, subscriber]));
  const alertOf = (id: number) => alerts.get(id)!;
  const mutingOf = silencer(await recentSilences(tx), nowMs);

  const recipients: Recipient[] = [];
  const escalations = new Map<string, NewRecipient>();
  const deliveries: (NewDelivery & { body: News })[] = [];
  const notes: Note[] = [];
  for (const { subscriptionId, topic, due, others } of groups) {
    const subscriber = subscribers.get(subscriptionId)!;
    const { decisions, messages, foldsUntil } = decideApart(log, {
      subscriber,
      due,
      others,
      alertOf,
      mutingOf,
      nowMs,
    });
    for (const { next, escalateTo, notes: own } of decisions) {
      const { alertId } = next;
      recipients.push(next);
      notes.push(...own.map((note) => ({ ...note, alertId, subscriptionId })));
      if (escalateTo === undefined) continue;
      const escalation = {
        alert: alertOf(alertId).alert,
        subscriptionId: escalateTo,
        escalatedFrom: subscriptionId,
      };
      escalations.set(`${alertId} ${escalateTo}`, escalation);
    }
    const { channelType } = subscriber;
    for (const body of messages)
      deliveries.push({
        subscriptionId,
        topic,
        channelType,
        body,
        foldsUntil,
      });
  }

  await saveRecipients(tx, recipients);
  const ids = await addDeliveries(tx, deliveries);
  await addRecipients(tx, [...escalations.values()]);
  deliveries.forEach(({ subscriptionId, body: { notices } }, i) => {
    const company =
      notices.length > 1 ? `, together with ${notices.length - 1} more of its group` : '';
    for (const { kind, alert } of notices) {
      const text = `a message was made${company}, as ${WHY[kind]}`;
      notes.push({ alertId: alert.id, subscriptionId, deliveryId: ids[i], kind: 'message', text });
    }
  });
  await addToTimeline(tx, notes);
}
