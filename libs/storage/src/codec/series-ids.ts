// A list of series ids, 7 bits a byte in 4 bytes each. Only an id's first byte has its top bit set,
// so SQL's position() finds an id in the list with no false match across two ids.

export function encodeSeriesIds(ids: readonly number[]): Buffer {
  const out = Buffer.allocUnsafe(4 * ids.length);
  for (let i = 0; i < ids.length; i++) {
    const id = ids[i];
    out[4 * i] = 128 | (id >> 21);
    out[4 * i + 1] = (id >> 14) & 127;
    out[4 * i + 2] = (id >> 7) & 127;
    out[4 * i + 3] = id & 127;
  }
  return out;
}

export function decodeSeriesIds(data: Buffer): number[] {
  // oxlint-disable-next-line unicorn/no-new-array -- Sized once, as every log entry is decoded here.
  const ids = new Array<number>(data.length >> 2);
  for (let at = 0; at < data.length; at += 4)
    ids[at >> 2] =
      ((data[at] & 127) << 21) | (data[at + 1] << 14) | (data[at + 2] << 7) | data[at + 3];
  return ids;
}
