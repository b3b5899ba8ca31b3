import { Batch, InputError, LIMITS, quote, seriesKey } from '#domain';
import type { ImportReport, SeriesKey, Tags } from '#domain';

const BATCH_READINGS = 250_000;
const MAX_NOTES = 200;

export interface FileSeries {
  key: SeriesKey;
  readings: number;
  first: number;
  last: number;
  /** Its position in the batch being filled, or -1. */
  slot: number;
}

/** Where every format puts its readings: fills batches and keeps the figures for the report. */
export class Output {
  missing = 0;
  private batch = new Batch();
  private readonly all = new Map<string, FileSeries>();
  private readonly notes = new Set<string>();

  constructor(
    private readonly tags: Tags,
    private readonly store: (batch: Batch) => Promise<void>,
  ) {}

  series(metric: string, tags: Tags = {}): FileSeries {
    const key = seriesKey(metric, { ...tags, ...this.tags });
    let series = this.all.get(key.key);
    if (series) return series;
    const garbled = [metric, ...Object.entries(tags).flat()].find((s) => s.includes('\uFFFD'));
    if (garbled) {
      throw new InputError(
        `${quote(garbled)} has characters that cannot be decoded; give the file's --encoding`,
      );
    }
    if (this.all.size === LIMITS.seriesPerWrite) {
      throw new InputError(`the file has more than ${LIMITS.seriesPerWrite} series`, 'too-large');
    }
    // A copy, because a slice of text keeps the whole piece that it was cut from in memory.
    series = { key: structuredClone(key), readings: 0, first: Infinity, last: -Infinity, slot: -1 };
    this.all.set(key.key, series);
    return series;
  }

  add(series: FileSeries, t: number, v: number): void {
    if (series.slot < 0) series.slot = this.batch.addSeries(series.key);
    this.batch.add(series.slot, t, v);
    series.readings++;
    if (t < series.first) series.first = t;
    if (t > series.last) series.last = t;
  }

  note(text: string): void {
    if (this.notes.size < MAX_NOTES) this.notes.add(text);
    else this.notes.add('Further notes are left out.');
  }

  /** Formats await this between runs of rows, which is what slows reading to the store's pace. */
  async storeIfFull(): Promise<void> {
    if (this.batch.length >= BATCH_READINGS) await this.flush();
  }

  async finish(format: string): Promise<ImportReport> {
    const notes = [...this.notes];
    if (this.all.size === 0) {
      throw new InputError(['the file holds no readings', ...notes.slice(0, 5)].join('. '));
    }
    if (this.batch.length > 0) await this.flush();
    const series = Array.from(this.all.values(), ({ key, readings, first, last }) => {
      return { metric: key.metric, tags: key.tags, readings, first, last };
    });
    const readings = series.reduce((sum, one) => sum + one.readings, 0);
    return { format, readings, missing: this.missing, series, notes };
  }

  private async flush(): Promise<void> {
    const full = this.batch;
    this.batch = new Batch();
    for (const series of this.all.values()) series.slot = -1;
    await this.store(full);
  }
}
