// What people say of an alert.
import { type AcknowledgeRequest, InputError, type OverruleRequest } from '#domain';
import { addLabels, deleteLabels } from '../review/index.js';
import type { Sql } from '../sql.js';
import { placedAlerts } from './alerts.js';
import { announce } from './outbox.js';
import { addToTimeline } from './timeline.js';

const answerBy = (by: string, comment?: string) => ({ by, at: Date.now(), comment });
const saying = (text: string, comment?: string) => (comment ? `${text}: ${comment}` : text);

/** The first acknowledgement stands. Later ones only add to the timeline. */
export async function acknowledge(
  tx: Sql,
  ids: number[],
  by: string,
  { comment }: AcknowledgeRequest,
): Promise<void> {
  await tx.query(
    'UPDATE alerts SET acknowledged = $2 WHERE id = ANY($1) AND acknowledged IS NULL',
    [ids, answerBy(by, comment)],
  );
  const text = saying(`${by} acknowledged it`, comment);
  await addToTimeline(
    tx,
    ids.map((alertId) => ({ alertId, kind: 'answer', text })),
  );
  await announce(tx, ids, false);
}

/** Replaces the verdict, and keeps that as a label on the episode's readings. False if there is no such alert. */
export async function overrule(
  tx: Sql,
  id: number,
  by: string,
  { verdict, comment }: OverruleRequest,
): Promise<boolean> {
  const [row] = await tx.query<{ labelId: number | null }>(
    'SELECT label_id AS "labelId" FROM alerts WHERE id = $1 FOR NO KEY UPDATE',
    [id],
  );
  if (!row) return false;
  const [{ alert }] = await placedAlerts(tx, [id]);
  if (alert.verdict === 'finding')
    throw new InputError(
      'A finding has no verdict to overrule. Accept or reject it in a review.',
      'conflict',
    );
  if (alert.approaching)
    throw new InputError(
      `This warns of alert ${alert.approaching.causeId}. Overrule that one.`,
      'conflict',
    );

  const { metric, tags, startedAt: from, endedAt } = alert;
  const to = Math.max(endedAt ?? Date.now(), from + 1);
  if (row.labelId !== null) await deleteLabels(tx, [row.labelId]);
  const [labelId] = await addLabels(tx, [{ metric, tags, exact: true, from, to, label: verdict }], {
    origin: 'verdict',
    author: by,
  });
  await tx.query('UPDATE alerts SET overruled = $2, label_id = $3 WHERE id = $1', [
    id,
    { ...answerBy(by, comment), verdict },
    labelId,
  ]);
  const text = saying(`${by} ruled it ${verdict}`, comment);
  await addToTimeline(tx, [{ alertId: id, kind: 'answer', text }]);
  // Nobody new is woken for an episode that is over.
  await announce(tx, [id], endedAt === null);
  return true;
}

/** An episode that was overruled while open has its label end where it does. */
export async function endLabels(tx: Sql, alertIds: number[]): Promise<void> {
  if (alertIds.length === 0) return;
  await tx.query(
    `UPDATE labels l SET to_t = greatest((body ->> 'endedAt')::int8, from_t + 1) FROM alerts a
     WHERE a.id = ANY($1) AND l.id = a.label_id AND body ->> 'endedAt' IS NOT NULL`,
    [alertIds],
  );
}
