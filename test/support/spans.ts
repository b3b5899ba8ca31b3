import type { SeriesReview, TimeRange } from '#domain';

export const spanAt = <Span extends TimeRange>(spans: readonly Span[], t: number) =>
  spans.find(({ from, to }) => from <= t && t < to);

/** The flags on the reading at `t`, raw or cleaned. */
export const flagsAt = ({ flags }: SeriesReview, t: number) => spanAt(flags, t)?.flags ?? [];
