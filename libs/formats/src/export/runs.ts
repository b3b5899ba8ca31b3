import {
  type FlagSpan,
  type Readings,
  type Series,
  firstAtOrAfter,
  firstSpanAfter,
  sliceReadings,
} from '#domain';

/** Short enough to write without holding up anything else, even with the longest names. */
const READINGS_PER_RUN = 1024;

export const EXPORT_COLUMNS = ['time', 'metric', 'tags', 'value', 'unit', 'flags'] as const;

/** Rows of an export that differ only in time and value. */
export interface ExportRun extends Readings {
  series: Pick<Series, 'metric' | 'tags' | 'unit'>;
  /** Joined by semicolons. */
  flags: string | null;
}

export type ExportWriter = (runs: AsyncIterable<ExportRun>) => AsyncIterable<string | Uint8Array>;

export function* exportRuns(
  series: ExportRun['series'],
  readings: Readings,
  spans: FlagSpan[],
): Generator<ExportRun> {
  const { t } = readings;
  for (let start = 0, stop; start < t.length; start = stop) {
    const span = spans.at(firstSpanAfter(spans, t[start]));
    const isInside = span !== undefined && span.from <= t[start];
    const until = isInside ? span.to : (span?.from ?? Infinity);
    stop = Math.min(firstAtOrAfter(t, until), start + READINGS_PER_RUN);
    const flags = isInside ? span.flags.join(';') : null;
    yield { series, flags, ...sliceReadings(readings, start, stop) };
  }
}
