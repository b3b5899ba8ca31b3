// The one-dimensional advection-dispersion equation, dC/dt + v dC/dx = D d²C/dx², for a substance
// that does not decay. Its answer to a step at x = 0 is Ogata and Banks's (1961), which as a function
// of time is an inverse Gaussian distribution: the spread of travel times.

/** Travel times, in seconds. Reaches in a row add both figures. */
export interface Travel {
  mean: number;
  variance: number;
}

export function travelOver(length: number, velocity: number, dispersion: number): Travel {
  return { mean: length / velocity, variance: (2 * dispersion * length) / velocity ** 3 };
}

/** exp(x²) erfc(x) for x >= 0, to about 1e-12. The two factors alone overflow on a real river. */
function scaledErfc(x: number): number {
  if (x < 2) {
    let sum = 0;
    for (let n = 0, term = x; term > 1e-17; n++, term *= (2 * x * x) / (2 * n + 1)) sum += term;
    return Math.exp(x * x) - (2 / Math.sqrt(Math.PI)) * sum;
  }
  let fraction = x;
  for (let n = 60; n > 0; n--) fraction = x + n / 2 / fraction;
  return 1 / (Math.sqrt(Math.PI) * fraction);
}

/** The share of a lasting rise that has arrived `seconds` after it began upstream. */
export function arrivedShare({ mean, variance }: Travel, seconds: number): number {
  if (seconds <= 0) return 0;
  const scale = Math.sqrt(mean / (2 * variance * seconds));
  const ahead = (mean - seconds) * scale;
  const bell = Math.exp(-ahead * ahead) / 2;
  if (bell === 0) return ahead > 0 ? 0 : 1;
  const front = bell * scaledErfc(Math.abs(ahead));
  return (ahead > 0 ? front : 1 - front) + bell * scaledErfc((mean + seconds) * scale);
}

/** The seconds after which this share has arrived, for a share between 0 and 1. */
export function arrivalTime(travel: Travel, share: number): number {
  // Markov's inequality gives the upper bound.
  let [low, high] = [0, travel.mean / (1 - share)];
  for (let i = 0; i < 60; i++) {
    const middle = (low + high) / 2;
    if (arrivedShare(travel, middle) < share) low = middle;
    else high = middle;
  }
  return high;
}

/** A rise that stands at `heights[i]` from `edges[i]` to `edges[i + 1]` seconds, and is 0 outside. */
export interface Pulse {
  edges: number[];
  heights: number[];
}

export function heightDownstream(travel: Travel, { edges, heights }: Pulse, at: number): number {
  return edges.reduce(
    (sum, edge, i) =>
      sum + ((heights[i] ?? 0) - (heights[i - 1] ?? 0)) * arrivedShare(travel, at - edge),
    0,
  );
}

const GRID = 40;

/** Searches around each step's likeliest arrival, then closes in on the best. */
export function peakDownstream(travel: Travel, pulse: Pulse): { at: number; height: number } {
  const { edges, heights } = pulse;
  const [soon, usual, late] = [0.001, 0.5, 0.9].map((share) => arrivalTime(travel, share));
  const grid = (from: number, to: number) =>
    Array.from({ length: GRID + 1 }, (_, i) => from + ((to - from) * i) / GRID);
  let times = [
    ...grid(edges[0] + soon, edges.at(-1)! + late),
    ...heights.map((_, i) => (edges[i] + edges[i + 1]) / 2 + usual),
  ].sort((a, b) => a - b);
  for (let round = 0; ; round++) {
    const found = times.map((at) => heightDownstream(travel, pulse, at));
    const best = found.indexOf(Math.max(...found));
    if (round === 2) return { at: times[best], height: found[best] };
    times = grid(times[Math.max(best - 1, 0)], times[Math.min(best + 1, times.length - 1)]);
  }
}
