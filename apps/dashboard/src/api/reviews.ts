import { queryOptions } from '@tanstack/react-query';
import { type SeriesName, type TimeRange, keyOf } from '#domain/light';
import { call, withId } from './client.js';
import { filterOf } from './series.js';

const MOST = 10_000;

export const DECIDED = {
  accept: 'Accepted',
  reject: 'Rejected',
  fill: 'Gaps filled',
  drift: 'Drift corrected',
};

export const reviewsKey = (series: SeriesName) => ['reviews', keyOf(series)];

/** A series' reviews that are in force and touch the range, newest first. */
export const reviewsQuery = (series: SeriesName, range: TimeRange) =>
  queryOptions({
    queryKey: [...reviewsKey(series), range],
    async queryFn({ signal }) {
      const query = { ...filterOf(series), ...range, limit: MOST };
      const { reviews } = await call('get', '/api/v1/reviews', { params: { query }, signal });
      // The server also gives those of series with further tags.
      return reviews.filter(
        (review) =>
          review.undoneAt === null && review.series.some((one) => keyOf(one) === keyOf(series)),
      );
    },
  });

export const undoReview = (id: number) =>
  call('post', '/api/v1/reviews/{id}/undo', { ...withId(id), body: {} });
