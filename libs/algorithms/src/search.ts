/** The position of the first value that is at least `x`. NaN sorts last. */
export function insertionPoint(sorted: Float64Array, x: number): number {
  let low = 0;
  for (let high = sorted.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < x) low = middle + 1;
    else high = middle;
  }
  return low;
}
