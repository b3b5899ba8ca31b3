// A made-up river: three stations, read every 15 minutes, with some real trouble and some false.
import { seededRandom } from '#algorithms';
import { DAY, HOUR, MINUTE } from '#domain/light';

export const CADENCE_MS = 15 * MINUTE;
export const HISTORY_STEPS = (10 * DAY) / CADENCE_MS;
/** Under a day, since an episode that is over and older than that is not sent. */
export const LIVE_STEPS = (22 * HOUR) / CADENCE_MS;
export const LIMIT_NTU = 25;
export const TRAVEL_STEPS = 6;
/** From upstream to downstream. */
export const STATIONS = ['headwater', 'mill', 'town'] as const;
export const METRICS = ['turbidity', 'level', 'temperature'] as const;

export type Station = (typeof STATIONS)[number];

export interface Incident {
  kind: 'storm' | 'spill' | 'spike' | 'frozen probe';
  station: Station;
  /** Counted from the first live reading. */
  step: number;
  steps: number;
  ntu: number;
}

export const INCIDENTS: Incident[] = [
  { kind: 'spike', station: 'town', step: 3, steps: 1, ntu: 410 },
  { kind: 'storm', station: 'headwater', step: 7, steps: 14, ntu: 150 },
  { kind: 'storm', station: 'mill', step: 7 + TRAVEL_STEPS, steps: 15, ntu: 120 },
  { kind: 'storm', station: 'town', step: 7 + 2 * TRAVEL_STEPS, steps: 16, ntu: 95 },
  { kind: 'spike', station: 'headwater', step: 36, steps: 2, ntu: 260 },
  { kind: 'spike', station: 'mill', step: 42, steps: 1, ntu: 90 },
  { kind: 'frozen probe', station: 'headwater', step: 48, steps: 28, ntu: 0 },
  { kind: 'spill', station: 'mill', step: 56, steps: 12, ntu: 320 },
  { kind: 'spill', station: 'town', step: 56 + TRAVEL_STEPS, steps: 13, ntu: 210 },
  { kind: 'spike', station: 'town', step: 84, steps: 1, ntu: 600 },
];

/** A storm rises fast and falls slowly. The others come and go at once. */
function strength({ kind, step: start, steps }: Incident, step: number): number {
  const share = (step - start + 1) / (steps + 1);
  if (share <= 0 || share >= 1) return 0;
  return kind === 'storm' ? Math.min(share / 0.2, ((1 - share) / 0.8) ** 2) : 1;
}

/** A station's readings at one step. History has negative steps. */
export function readingsAt(
  station: Station,
  step: number,
): Record<(typeof METRICS)[number], number> {
  const noise = (name: string, size: number) =>
    size * (seededRandom(`${station} ${name} ${step}`)() - 0.5);
  const daily = Math.sin((2 * Math.PI * step * CADENCE_MS) / DAY);
  const active = INCIDENTS.filter(
    (incident) => incident.station === station && strength(incident, step) > 0,
  );
  const sum = (incidents: Incident[]) =>
    incidents.reduce((ntu, incident) => ntu + incident.ntu * strength(incident, step), 0);
  const frozen = active.some(({ kind }) => kind === 'frozen probe');
  const round = (value: number) => Number(value.toFixed(2));
  return {
    turbidity: frozen ? 6.31 : round(6 + 0.5 * daily + noise('turbidity', 1) + sum(active)),
    level: round(
      40 +
        0.3 * daily +
        noise('level', 0.2) +
        sum(active.filter(({ kind }) => kind === 'storm')) / 4,
    ),
    temperature: round(11 + 2 * daily + noise('temperature', 0.1)),
  };
}
