// Space that is used again and again. Every 64 MB of new typed arrays costs a full garbage collection.
import type { Readings } from '#domain';

export class Room {
  private space = new Float64Array(0);

  /** It holds whatever was last put there. */
  take(length: number): Float64Array {
    if (this.space.length < length)
      this.space = new Float64Array(Math.max(length, Math.floor(1.25 * this.space.length)));
    return this.space.subarray(0, length);
  }
}

export class ReadingsRoom {
  private readonly t = new Room();
  private readonly v = new Room();

  take(length: number): Readings {
    return { t: this.t.take(length), v: this.v.take(length) };
  }
}

/** Held weakly, so that a process which has stopped packing gets its memory back. */
const spares: WeakRef<ReadingsRoom>[] = [];

/** Lends a room that no other work is using. */
export async function withRoom<T>(work: (room: ReadingsRoom) => Promise<T>): Promise<T> {
  const room = spares.pop()?.deref() ?? new ReadingsRoom();
  try {
    return await work(room);
  } finally {
    spares.push(new WeakRef(room));
  }
}
