import { keepPreviousData, useQuery, useQueryClient } from '@tanstack/react-query';
import { type SeriesName, type TimeRange, keyOf } from '#domain/light';
import { call } from '../../api/client.js';
import { reviewsQuery } from '../../api/reviews.js';
import { filterOf } from '../../api/series.js';

/** The labels and reviews that touch each series in the range, newest first. */
export function useMarked(shown: SeriesName[], range: TimeRange) {
  const client = useQueryClient();
  return useQuery({
    queryKey: ['marked', shown.map(keyOf), range],
    placeholderData: keepPreviousData,
    queryFn: ({ signal }) =>
      Promise.all(
        shown.map(async (series) => {
          const query = { ...filterOf(series), ...range, covering: 'true', limit: 10_000 };
          const [{ labels }, reviews] = await Promise.all([
            call('get', '/api/v1/labels', { params: { query }, signal }),
            client.fetchQuery(reviewsQuery(series, range)),
          ]);
          return { key: keyOf(series), labels, reviews };
        }),
      ),
  });
}

export type Marked = NonNullable<ReturnType<typeof useMarked>['data']>;
