// What a lookout can see in a reading, one bit each.

/** It lies outside the band of some guard, or is one of its sentinels. */
export const STRAYED = 1;
/** The sensor may be erratic, or reporting a common error code. */
export const UNSOUND = 2;
export const FROZEN = 4;
/** It may have moved enough to confirm a sibling's breach. */
export const MOVED = 8;
