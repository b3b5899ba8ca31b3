import { settleHeap } from '#algorithms';
import type { Readings } from '#domain';
import type { Member } from './member.js';

/** Some readings of one member. */
export interface Part {
  member: Member;
  readings: Readings;
}

interface Cursor extends Part {
  order: number;
  at: number;
  t: number;
}

const isAhead = (a: Cursor, b: Cursor) => a.t < b.t || (a.t === b.t && a.order < b.order);

/** Visits each distinct time in order, with the members that have a reading then. The arrays are reused. */
export function eachTimestamp(
  parts: Part[],
  visit: (t: number, members: Member[], values: number[]) => void,
): void {
  const heap = parts
    .filter(({ readings }) => readings.t.length > 0)
    .map(({ member, readings }, order): Cursor => ({
      member,
      readings,
      order,
      at: 0,
      t: readings.t[0],
    }))
    .sort((a, b) => a.t - b.t);
  const members: Member[] = [];
  const values: number[] = [];
  while (heap.length > 0) {
    const { t } = heap[0];
    let count = 0;
    while (heap.length > 0 && heap[0].t === t) {
      const cursor = heap[0];
      members[count] = cursor.member;
      values[count++] = cursor.readings.v[cursor.at++];
      const isSpent = cursor.at === cursor.readings.t.length;
      if (!isSpent) cursor.t = cursor.readings.t[cursor.at];
      settleHeap(heap, isAhead, isSpent);
    }
    if (members.length !== count) members.length = values.length = count;
    visit(t, members, values);
  }
}
