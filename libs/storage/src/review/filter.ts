import { type TimeRange, timeRange } from '#domain';

export interface RangeFilter extends Partial<TimeRange> {
  tag?: Record<string, string[]>;
  metric?: string;
}

/** Conditions that take a statement's first four parameters, from `rangeFilterValues`. */
export const HAS_NAME = `($2::text IS NULL OR metric = $2)
  AND NOT EXISTS (SELECT FROM jsonb_each($1) wanted WHERE (value ? (tags ->> key)) IS NOT TRUE)`;
export const OVERLAPS = 'to_t > $3 AND from_t < $4';

export function rangeFilterValues({ tag = {}, metric, ...range }: RangeFilter): unknown[] {
  const { from, to } = timeRange(range);
  return [tag, metric, from, to];
}
