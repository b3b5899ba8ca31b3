export interface Summary {
  count: number;
  mean: number;
  /** Sum of squared distances from the mean. */
  m2: number;
  low: number;
  high: number;
}

export function emptySummary(): Summary {
  return { count: 0, mean: 0, m2: 0, low: Infinity, high: -Infinity };
}

/** Welford's update. */
export function addToSummary(summary: Summary, value: number): void {
  const gap = value - summary.mean;
  summary.count += 1;
  summary.mean += gap / summary.count;
  summary.m2 += gap * (value - summary.mean);
  if (value < summary.low) summary.low = value;
  if (value > summary.high) summary.high = value;
}

/** Chan's pairwise update; avoids subtracting large sums of squares. */
export function mergeSummaries(parts: readonly Summary[]): Summary {
  const total = emptySummary();
  for (const part of parts) {
    if (part.count === 0) continue;
    const gap = part.mean - total.mean;
    const share = part.count / (total.count + part.count);
    total.m2 += part.m2 + gap * gap * total.count * share;
    total.mean += gap * share;
    total.count += part.count;
    total.low = Math.min(total.low, part.low);
    total.high = Math.max(total.high, part.high);
  }
  return total;
}

/** Population standard deviation; 0 when empty. */
export function deviationOf(summary: Summary): number {
  return summary.count === 0 ? 0 : Math.sqrt(summary.m2 / summary.count);
}

export function clipAround(value: number, centre: number, reach: number): number {
  return Math.min(Math.max(value, centre - reach), centre + reach);
}
