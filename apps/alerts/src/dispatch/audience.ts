import { keyFinder, whyNot } from '#routing';
import {
  type Announcement,
  type Candidate,
  type NewRecipient,
  type Note,
  type Sql,
  addToTimeline,
  filedUnder,
  readOffer,
  recipientsOf,
  shapesInUse,
} from '#storage';

/** A storm on a rule that a whole town follows is dispatched a part at a time. */
const MOST_RECIPIENTS = 20_000;

/** Gives each new alert's candidates, unless there are none at all. */
async function candidateFinder(tx: Sql, announced: Announcement[]) {
  const fresh = announced.filter(({ isNew }) => isNew);
  if (fresh.length === 0) return undefined;
  const keysOf = keyFinder(await shapesInUse(tx));
  const keys = new Map(fresh.map((placed) => [placed, keysOf(placed)]));
  const filed = new Map<string, Candidate[]>();
  for (const { key, ...candidate } of await filedUnder(tx, [
    ...new Set([...keys.values()].flat()),
  ])) {
    if (!filed.has(key)) filed.set(key, []);
    filed.get(key)!.push(candidate);
  }
  if (filed.size === 0) return undefined;
  return (placed: Announcement) => {
    const found = (keys.get(placed) ?? []).flatMap((key) => filed.get(key) ?? []);
    return new Map(found.map((candidate) => [candidate.id, candidate])).values();
  };
}

/** The subscriptions that new alerts are for. `handled` is the first of the announcements, or all. */
export async function findAudience(
  tx: Sql,
  announced: Announcement[],
): Promise<{ handled: Announcement[]; audience: NewRecipient[] }> {
  const candidatesOf = await candidateFinder(tx, announced);
  if (!candidatesOf) return { handled: announced, audience: [] };
  const offer = await readOffer(tx);
  const allTwins = announced.flatMap(({ twins }) => twins);
  const earlier = allTwins.length > 0 ? await recipientsOf(tx, allTwins) : [];
  const aware = new Set(
    earlier.map(
      ({ alertId, subscriptionId, verdict }) => `${alertId} ${subscriptionId} ${verdict}`,
    ),
  );

  const audience = new Map<string, NewRecipient>();
  const notes: Note[] = [];
  const handled: Announcement[] = [];
  for (const placed of announced) {
    if (audience.size + notes.length >= MOST_RECIPIENTS) break;
    handled.push(placed);
    const { alert, twins } = placed;
    for (const candidate of candidatesOf(placed)) {
      if (whyNot(candidate, placed, offer)) continue;
      const subscriptionId = candidate.id;
      const share = (id: number) => `${id} ${subscriptionId} ${alert.verdict}`;
      const twin = twins.find((id) => aware.has(share(id)) || audience.has(share(id)));
      if (twin === undefined) audience.set(share(alert.id), { alert, subscriptionId });
      else {
        const text = `it hears of the same sensor fault through alert ${twin}`;
        notes.push({ alertId: alert.id, subscriptionId, kind: 'dropped', text });
      }
    }
  }
  await addToTimeline(tx, notes);
  return { handled, audience: [...audience.values()] };
}
