/** Outliers no more than this many readings apart belong to one finding. */
export const NEIGHBOURS = 5;

/** The readings from `start` up to `end`. */
export interface Stretch {
  start: number;
  end: number;
}
