/** Numbers from 0 up to 1, the same for the same `seed`. sfc32, from Doty-Humphrey's PractRand. */
export function seededRandom(seed: string): () => number {
  let [a, b, c, counter] = [0x811c9dc5 | 0, 0x2545f491, 0x6a09e667, 1];
  const next = () => {
    const result = (a + b + counter++) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + result) | 0;
    return result >>> 0;
  };
  for (let i = 0; i < seed.length; i++) {
    c ^= Math.imul(seed.charCodeAt(i), 0x9e3779b1);
    next();
  }
  for (let i = 0; i < 12; i++) next();
  return () => (next() * 2 ** 21 + (next() >>> 11)) / 2 ** 53;
}

/** `size` different positions below `count`, or all there are. Floyd's algorithm. */
export function samplePositions(count: number, size: number, random: () => number): number[] {
  if (count <= size) return [...Array(count).keys()];
  const chosen = new Set<number>();
  for (let top = count - size; top < count; top++) {
    const position = Math.floor(random() * (top + 1));
    chosen.add(chosen.has(position) ? top : position);
  }
  return [...chosen];
}
