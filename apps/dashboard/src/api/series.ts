import type { Selection, SeriesAnswer } from '#domain';
import type { SeriesName, Tags } from '#domain/light';

export type ListedSeries = SeriesAnswer['series'][number];

/** The `init` that asks `/api/v1/series` about a selection. */
export const seriesParams = (
  select: Selection,
  rest: { q?: string; limit: number; offset?: number },
) => ({
  params: { query: { select: JSON.stringify(select), ...rest } },
});

/** Each as `name=value`. */
export const tagParams = (tags: Tags) => Object.entries(tags).map((pair) => pair.join('='));

/** How the lists of labels and reviews take a series. */
export const filterOf = ({ metric, tags }: SeriesName) => ({ metric, tag: tagParams(tags) });

/** The narrowest selection with all of them. It can match others, which mix their names. */
export function selectAll(all: SeriesName[]): Selection {
  const distinct = (pick: (one: SeriesName) => string) => [...new Set(all.map(pick))];
  const shared = Object.keys(all[0].tags).filter((name) =>
    all.every(({ tags }) => Object.hasOwn(tags, name)),
  );
  return {
    metric: distinct(({ metric }) => metric),
    tags: Object.fromEntries(shared.map((name) => [name, distinct(({ tags }) => tags[name])])),
    exact: all.every(({ tags }) => Object.keys(tags).length === shared.length),
  };
}
