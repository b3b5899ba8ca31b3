const MiB = 1024 * 1024;

/** Every stated limit on input. docs/reference/api.md lists them for users. */
export const LIMITS = {
  /** A write request, after decompression. */
  writeBytes: 32 * MiB,
  /** Any other JSON request. */
  jsonBytes: MiB,
  /** One line of a write request or an imported file. */
  lineBytes: MiB,
  /** An imported file, after decompression. */
  importBytes: 20 * 1024 * MiB,
  seriesPerWrite: 250_000,
  /** The full names of the series in one write request, together. */
  nameBytesPerWrite: 100 * MiB,
  /** Past this many bad lines or points, nothing of the request is stored. */
  refusalsPerWrite: 50_000,
  tagsPerSeries: 64,
  metricLength: 512,
  /** A tag's name or value, or any other name. */
  nameLength: 1024,
  readingsPerQuery: 10_000_000,
  seriesPerRun: 250_000,
  /** A label counts once for each source that it covers. */
  labelsPerRun: 1_000_000,
  rowsPerRun: 5_000_000,
  shardsPerStage: 1000,
} as const;

/** The readings that a run may take in. Kinds that give a row for each have `rowsPerRun` instead. */
export const RUN_READINGS = {
  rank: 20e9,
  train: 2e9,
  classify: 250e6,
  /** By naive Bayes on raw values, keeping no rows. */
  classifyByColumn: 20e9,
  forecast: 1e9,
  /** A target's readings count once more for each predictor. */
  regress: 10e9,
  backtest: 500e6,
  /** Of a rule that forecasts or classifies. */
  slowBacktest: 50e6,
};
