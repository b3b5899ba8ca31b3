/** The same for every series. Counts are readings, so they follow a series' own cadence. */
export const SETTINGS = {
  /** A view is not judged on less history than this... */
  minReadings: 16,
  /** ...and until it has this much, the bar is `warmUpFactor` times as high. */
  warmUpReadings: 64,
  warmUpFactor: 4,
  /** History is forgotten a block at a time. */
  blockReadings: 256,
  /** Blocks of a fast series last longer, so that the long history spans a whole daily cycle. */
  minBlockMs: 2 * 3_600_000,
  longBlocks: 16,
  recentBlocks: 3,
  /** The newest readings stay out of history, or a climb would only beat its own last step. */
  delayReadings: 8,

  /** A long-term record must be beaten by this many standard deviations. */
  recordMargin: 0.5,
  /** A recent record must be beaten this many times over. */
  recentFactor: 4,
  /** Noise sets records too, so nothing within this many of its deviations counts. */
  noiseDeviations: 5,
  /** An outlier is learned as at most this many times the record, so one glitch cannot blind us. */
  learnFactor: 2,
  /** Up to this many warm-up values at either end may be glitches. */
  warmUpOutliers: 2,

  /** The values seen are remembered as this many bands. */
  bands: 12,
  /** A value between bands must lie this share of the whole range from both. */
  bandMargin: 0.04,

  levelReadings: 32,
  /** A shift is the short average less the long one. */
  shiftShortReadings: 8,
  shiftLongReadings: 64,
  /** Readings enter the level clipped to this many deviations, so one spike is not a shift. */
  levelClipDeviations: 4,
  /** An interval this many times the usual one is a gap; a change across it is not a step. */
  gapFactor: 3,

  dailyReadings: 16,
  slotsPerDay: 24,
  profileDays: 7,
  /** With fewer days a median cannot outvote one odd day. */
  minProfileDays: 3,

  /** An alarm stands for everything that follows it within this many readings... */
  quietReadings: 48,
  /** ...or within this many of its last repeat... */
  repeatQuietReadings: 24,
  /** ...unless a value or step is this many times as large. */
  escalationFactor: 1.5,
} as const;
