import type { Readings } from '#domain';
import type { Member } from './member.js';

/** Some readings of one member. */
export interface Part {
  member: Member;
  readings: Readings;
}

/** Visits each distinct time in order, with the members that have a reading then. The arrays are reused. */
export function eachTimestamp(
  parts: Part[],
  visit: (t: number, members: Member[], values: number[]) => void,
): void {
  const next = parts.map(() => 0);
  const members: Member[] = [];
  const values: number[] = [];
  for (;;) {
    let t = Infinity;
    for (let p = 0; p < parts.length; p++) {
      if (next[p] < parts[p].readings.t.length) t = Math.min(t, parts[p].readings.t[next[p]]);
    }
    if (t === Infinity) return;
    let count = 0;
    for (let p = 0; p < parts.length; p++) {
      const { member, readings } = parts[p];
      if (next[p] === readings.t.length || readings.t[next[p]] !== t) continue;
      members[count] = member;
      values[count++] = readings.v[next[p]++];
    }
    if (members.length !== count) members.length = values.length = count;
    visit(t, members, values);
  }
}
