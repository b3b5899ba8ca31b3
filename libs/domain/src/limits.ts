const MiB = 1024 * 1024;

/** Every stated limit on input. docs/api.md lists them for users. */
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
  rowsPerRun: 5_000_000,
  shardsPerStage: 1000,
} as const;
