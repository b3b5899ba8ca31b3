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

async function candidatesFor(tx: Sql, announced: Announcement[]): Promise<Candidate[][]> {
  const keys = announced.map(keyFinder(await shapesInUse(tx)));
  const filed = new Map<string, Candidate[]>();
  for (const { key, ...candidate } of await filedUnder(tx, [...new Set(keys.flat())])) {
    if (!filed.has(key)) filed.set(key, []);
    filed.get(key)!.push(candidate);
  }
  return keys.map((own) => {
    const found = own.flatMap((key) => filed.get(key) ?? []);
    return [...new Map(found.map((candidate) => [candidate.id, candidate])).values()];
  });
}

/** The subscriptions that each new alert is for. */
export async function findAudience(tx: Sql, announced: Announcement[]): Promise<NewRecipient[]> {
  if (announced.length === 0) return [];
  const candidates = await candidatesFor(tx, announced);
  if (candidates.every((some) => some.length === 0)) return [];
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
  announced.forEach((placed, i) => {
    const { alert, twins } = placed;
    for (const candidate of candidates[i]) {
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
  });
  await addToTimeline(tx, notes);
  return [...audience.values()];
}
