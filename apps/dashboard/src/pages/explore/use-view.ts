import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { getRouteApi } from '@tanstack/react-router';
import { call } from '../../api/client.js';
import { seriesParams } from '../../api/series.js';
import { selectOne } from '../../chart/use-chart.js';
import type { ExploreSearch, Layer } from './routes.js';

const route = getRouteApi('/explore');
const SHOWN_AT_FIRST = 6;
const USUAL_LAYERS: Layer[] = ['flags', 'labels'];

/** What the URL says, and a way to change part of it. */
export function useView() {
  const search: ExploreSearch = route.useSearch();
  const navigate = route.useNavigate();
  const change = (changed: ExploreSearch, replace = false) =>
    void navigate({ search: (was) => ({ ...was, ...changed }), replace, resetScroll: false });
  return { ...search, layers: search.layers ?? USUAL_LAYERS, change };
}

/** The series to draw, with their units and times, which move as readings arrive. */
export function useShown() {
  const { show, select } = useView();
  const selections = show?.map(selectOne) ?? (select ? [select] : []);
  return useQuery({
    queryKey: ['shown series', selections],
    placeholderData: keepPreviousData,
    refetchInterval: 10_000,
    async queryFn({ signal }) {
      const answers = await Promise.all(
        selections.map((one) =>
          call('get', '/api/v1/series', {
            ...seriesParams(one, { limit: SHOWN_AT_FIRST }),
            signal,
          }),
        ),
      );
      return answers.flatMap(({ series }) => series);
    },
  });
}
