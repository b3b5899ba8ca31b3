import { notifications } from '@mantine/notifications';
import { useMutation, useQueries, useQueryClient } from '@tanstack/react-query';
import { useMemo, useRef } from 'react';
import type { Review } from '#domain';
import { type TimeRange, formatSeries, keyOf } from '#domain/light';
import { call } from '../../api/client.js';
import { reviewsKey, reviewsQuery, undoReview } from '../../api/reviews.js';
import { selectOne } from '../../chart/use-chart.js';
import { formatValue } from '../../ui/format.js';
import type { Suspect } from './suspects.js';

/** One range for each series, so that a series is asked about once. */
function extentsOf(suspects: Suspect[]) {
  const extents = new Map<string, { series: Suspect; range: TimeRange }>();
  for (const series of suspects) {
    const { from, to } = extents.get(keyOf(series))?.range ?? series;
    const range = { from: Math.min(from, series.from), to: Math.max(to, series.to) };
    extents.set(keyOf(series), { series, range });
  }
  return extents;
}

/** The review that decides each of these suspects, whoever made it and wherever. */
export function useVerdicts(suspects: Suspect[]) {
  const extents = useMemo(() => extentsOf(suspects), [suspects]);
  const results = useQueries({
    queries: [...extents.values()].map(({ series, range }) => reviewsQuery(series, range)),
  });
  const reviews = new Map([...extents.keys()].map((key, i) => [key, results[i].data]));
  return {
    error: results.find(({ error }) => error)?.error,
    verdictOf: (suspect: Suspect): Review | undefined =>
      reviews
        .get(keyOf(suspect))
        ?.find(
          ({ action, from, to }) =>
            (action === 'accept' || action === 'reject') &&
            from <= suspect.from &&
            suspect.to <= to,
        ),
  };
}

interface Decision {
  suspect: Suspect;
  action?: 'accept' | 'reject';
  /** Its review, once that is saved. */
  id?: number;
}

/** Keys can be pressed faster than the server answers, so changes queue up and go in order. */
export function useDecisions() {
  const client = useQueryClient();
  const made = useRef<Decision[]>([]);
  const { mutate: enqueue } = useMutation({
    scope: { id: 'decisions' },
    mutationFn: ({ change }: { suspect: Suspect; change: () => Promise<unknown> }) => change(),
    onSuccess: (_, { suspect }) => void client.invalidateQueries({ queryKey: reviewsKey(suspect) }),
    onError: ({ message }, { suspect }) =>
      notifications.show({
        title: `Not saved: ${formatValue(suspect.v)} in ${formatSeries(suspect)}`,
        message,
        color: 'red',
        autoClose: false,
      }),
  });

  function decide(suspect: Suspect, action: 'accept' | 'reject', reason: string): void {
    const latest = made.current.at(-1);
    // The last suspect stays on screen, where a second press would need a second undo.
    if (latest?.suspect === suspect && latest.action === action) return;
    const decision: Decision = { suspect, action };
    made.current.push(decision);
    const body = { action, select: selectOne(suspect), from: suspect.from, to: suspect.to, reason };
    enqueue({
      suspect,
      async change() {
        try {
          decision.id = (await call('post', '/api/v1/reviews', { body })).id;
        } catch (error) {
          made.current = made.current.filter((other) => other !== decision);
          throw error;
        }
      },
    });
  }

  /** Takes back the latest decision that was made here, or else `fallback`, and says whose it was. */
  function undo(fallback?: Decision): Suspect | undefined {
    const latest = made.current.pop() ?? fallback;
    if (latest)
      enqueue({ suspect: latest.suspect, change: async () => latest.id && undoReview(latest.id) });
    return latest?.suspect;
  }

  return { decide, undo };
}
