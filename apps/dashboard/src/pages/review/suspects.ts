import type { Finding, RankRow } from '#domain';
import { type SeriesName, type TimeRange, keyOf } from '#domain/light';
import { formatValue } from '../../ui/format.js';

/** Readings that stand or fall together, with the most telling one at `t`. */
export interface Suspect extends SeriesName, TimeRange {
  t: number;
  v: number;
  /** A finding's type. A ranking has its top rows even in plain noise, and those have none. */
  type?: string;
  reasons: string[];
}

/** Findings come first, and stand for the ranked readings inside them. */
export function suspectsOf(findings: Finding[], rows: RankRow[]): Suspect[] {
  const isFound = (row: RankRow) =>
    findings.some((one) => row.t >= one.from && row.t < one.to && keyOf(one) === keyOf(row));
  return [
    ...findings,
    ...rows
      .filter((row) => !isFound(row))
      .map((row) => ({
        ...row,
        from: row.t,
        to: row.t + 1,
        reasons: [
          `it ranks high, with a score of ${formatValue(row.score)}, but may be ordinary noise`,
        ],
      })),
  ];
}
