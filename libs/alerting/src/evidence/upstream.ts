// Confirmation by the same metric at a source upstream, one travel time earlier.
import { median, robustSpread } from '#algorithms';
import {
  type SeriesRange,
  type Tags,
  type Upstream,
  firstAtOrAfter,
  formatDuration,
  formatSeries,
} from '#domain';
import type { Breach, Member } from '../member.js';
import type { Sign } from '../rule/settings.js';
import { amount } from '../words.js';

/** Water runs faster in a storm, so the pulse may have passed at 0.5 to 1.5 travel times. */
const EARLIEST = 1.5;
const LATEST = 0.5;
const BASELINE_READINGS = 48;
const FEWEST_BASELINE_READINGS = 4;
const CLEAR_SPREADS = 6;
/** The rise must last this many readings, so that a glitch upstream confirms nothing. */
const LASTING = 3;

/** What must be loaded to judge breaches that start from `from` and are judged up to `to`. */
export function upstreamRange(
  { series, travelMs }: Upstream,
  from: number,
  to: number,
): SeriesRange {
  return {
    series,
    from: Math.floor(from - EARLIEST * travelMs),
    to: to + 1,
    history: 2 * BASELINE_READINGS,
  };
}

export function upstreamMoved(
  member: Member,
  sign: Sign,
  { episode, limit, floor }: Breach,
  t: number,
): string | undefined {
  for (const { series, travelMs, readings } of member.upstream) {
    const start = firstAtOrAfter(readings.t, episode.startedAt - EARLIEST * travelMs);
    // A little further, for a pulse that began at the window's end, but never one from the future.
    const end = Math.min(
      firstAtOrAfter(readings.t, t - LATEST * travelMs + 1) + LASTING - 1,
      firstAtOrAfter(readings.t, t + 1),
    );
    const baseline = readings.v.subarray(Math.max(start - BASELINE_READINGS, 0), start);
    if (baseline.length < FEWEST_BASELINE_READINGS) continue;
    const usual = median(baseline);
    const needed = Math.max(
      CLEAR_SPREADS * robustSpread(baseline),
      Math.abs(limit - floor) / 2 || 0,
    );
    for (let i = start; i + LASTING <= end; i++) {
      const rise = Math.min(...readings.v.subarray(i, i + LASTING).map((v) => sign * (v - usual)));
      if (rise <= needed) continue;
      const where = formatSeries({
        metric: series.metric,
        tags: JSON.parse(series.source) as Tags,
      });
      const lead = formatDuration(Math.max(episode.startedAt - readings.t[i], 0));
      return `upstream, ${where} ${sign > 0 ? 'rose' : 'fell'} ${amount(rise, member.sensor)} ${lead} earlier, and the travel time is ${formatDuration(travelMs)}`;
    }
  }
  return undefined;
}
