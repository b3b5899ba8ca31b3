/**
 * Restores a binary heap after its first item has changed, or removes that item when `isSpent`.
 * An array sorted by `isAhead` is a heap to begin with.
 */
export function settleHeap<T>(heap: T[], isAhead: (a: T, b: T) => boolean, isSpent: boolean): void {
  const item = isSpent ? heap.pop()! : heap[0];
  if (heap.length === 0) return;
  let at = 0;
  for (let child = 1; child < heap.length; at = child, child = 2 * at + 1) {
    if (child + 1 < heap.length && isAhead(heap[child + 1], heap[child])) child++;
    if (!isAhead(heap[child], item)) break;
    heap[at] = heap[child];
  }
  heap[at] = item;
}
