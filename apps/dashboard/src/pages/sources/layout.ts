// A network of links as a transit map: a row for each place, upstream first, and a lane for each branch.

export interface Edge {
  from: string;
  to: string;
  travelMs: number;
}

export interface Stop {
  key: string;
  row: number;
  lane: number;
}

export interface Track<E> {
  edge: E;
  from: Stop;
  to: Stop;
  /** In which it passes the rows between its ends. */
  lane: number;
}

const by = <E extends Edge>(edges: E[], end: 'from' | 'to') => {
  const found = new Map<string, E[]>();
  for (const edge of edges) found.set(edge[end], [...(found.get(edge[end]) ?? []), edge]);
  return (key: string) => found.get(key) ?? [];
};

/** Links may fork, join and even go round in a circle. */
export function layOut<E extends Edge>(edges: E[]): { stops: Stop[]; tracks: Track<E>[] } {
  const [into, outOf] = [by(edges, 'to'), by(edges, 'from')];
  const heights = new Map<string, number>();
  const heightOf = (key: string): number => {
    if (!heights.has(key)) {
      heights.set(key, 0);
      heights.set(key, Math.max(0, ...into(key).map(({ from }) => 1 + heightOf(from))));
    }
    return heights.get(key)!;
  };

  const seen = new Set<string>();
  const stops = new Map<string, Stop>();
  const branches = new Set<E>();
  // The longest branch keeps the lane. Each further one runs beside those that are already flowing down.
  const place = (key: string, lane: number) => {
    seen.add(key);
    let next = lane;
    for (const edge of into(key).toSorted((a, b) => heightOf(b.from) - heightOf(a.from))) {
      if (seen.has(edge.from)) continue;
      branches.add(edge);
      place(edge.from, next++);
    }
    stops.set(key, { key, row: stops.size, lane });
  };
  const ends = edges.map(({ to }) => to);
  for (const key of [...ends.filter((end) => outOf(end).length === 0), ...ends])
    if (!seen.has(key)) place(key, 0);

  // A fork or a circle goes round the outside.
  let outside = Math.max(0, ...[...stops.values()].map(({ lane }) => lane));
  const tracks = edges.map((edge) => {
    const [from, to] = [stops.get(edge.from)!, stops.get(edge.to)!];
    return { edge, from, to, lane: branches.has(edge) ? from.lane : ++outside };
  });
  return { stops: [...stops.values()], tracks };
}

/** The quickest travel time to each place below `start`. */
export function travelTimes(edges: Edge[], start: string): Map<string, number> {
  const outOf = by(edges, 'from');
  const times = new Map([[start, 0]]);
  const waiting = [start];
  for (const key of waiting) {
    for (const { to, travelMs } of outOf(key)) {
      const ms = times.get(key)! + travelMs;
      if (ms >= (times.get(to) ?? Infinity)) continue;
      times.set(to, ms);
      waiting.push(to);
    }
  }
  times.delete(start);
  return times;
}
