import type { Feature, FeatureState, View } from './features.js';
import { unbeatenSinceMs } from './history.js';
import type { History } from './history.js';
import { decidingSummary } from './novelty.js';

/** Why a reading is unusual. The numbers are those of `feature`, in the series' unit. */
export interface AnomalyReason {
  feature: Feature;
  direction: 'high' | 'low';
  observed: number;
  /** The mean it was judged against; for a value between bands, the nearest value seen. */
  usual: number;
  /** Where anomalous begins in this direction. */
  limit: number;
  /** The feature has not gone further since this time at least; null if it set no record. */
  unbeatenSinceMs: number | null;
  /** Part of an anomaly already reported, and so scored below the threshold. */
  isRepeat: boolean;
}

/** A reason that claims no record. */
export function departure(
  feature: Feature,
  observed: number,
  usual: number,
  novelty: number,
): AnomalyReason {
  return {
    feature,
    direction: observed > usual ? 'high' : 'low',
    observed,
    usual,
    limit: usual + (observed - usual) / novelty,
    unbeatenSinceMs: null,
    isRepeat: false,
  };
}

export function describe(
  view: View,
  features: FeatureState,
  history: History,
  observed: number,
  floor: number,
  novelty: number,
): AnomalyReason {
  if (view === 'shift') {
    return departure('level', features.shiftShort.mean, features.shiftLong.mean, novelty);
  }
  const { mean } = decidingSummary(history, observed, floor);
  return {
    ...departure(view, observed, mean, novelty),
    unbeatenSinceMs: unbeatenSinceMs(history, observed, observed > mean),
  };
}
