import { Batch, InputError, formatSeries, isSameUnit, matches, quote, seriesKey } from '#domain';
import type { ImportOptions, ImportReport, SeriesFacts, SeriesKey, Tags } from '#domain';
import { FlagRuns } from './flag-runs.js';
import { checkRoomForSeries, listOf } from './refusals.js';
import { SeenTimes, TimesMemory } from './seen-times.js';
import { Tally } from './tally.js';
import { detached } from './text.js';

const BATCH_READINGS = 250_000;
const MAX_NOTES = 200;
const MAX_FLAG_RANGES = 500_000;
const MAX_LABEL_LENGTH = 100;
/** Numbers that loggers write for "no reading" or "out of range". */
const LIKELY_MARK = /^-?(9{3,}|[67]999)(\.9+)?$|^-99(\.9+)?$/;

export class FileSeries {
  unit?: string;
  flags?: FlagRuns;
  readings = 0;
  first = Infinity;
  last = -Infinity;
  min = Infinity;
  max = -Infinity;
  /** Its position in the batch being filled, or -1. */
  slot = -1;

  constructor(
    readonly key: SeriesKey,
    /** What the file calls it, before --rename and --tag. */
    readonly written: string,
    readonly seen: SeenTimes,
  ) {}
}

export interface FileResult {
  report: ImportReport;
  facts: SeriesFacts[];
}

function checkLabel(what: string, text: string): void {
  if (text.length <= MAX_LABEL_LENGTH && !text.includes('\0')) return;
  throw new InputError(`${quote(text)} is not ${what}; leave its column out with --skip-columns`);
}

/** Where every format puts its readings: fills batches and keeps the figures for the report. */
export class Output {
  readonly missing = new Tally();
  readonly duplicated = new Tally();
  readonly refused = new Tally();
  readonly columns = new Map<string, ImportReport['columns'][number]['role']>();
  private batch = new Batch();
  private readonly all = new Map<string, FileSeries>();
  private readonly notes = new Set<string>();
  private readonly memory = new TimesMemory();
  private readonly renames: { from: string; to: string; isUsed?: boolean }[];
  private flagRanges = 0;
  private storing?: Promise<void>;

  constructor(
    private readonly options: ImportOptions,
    private readonly store: (batch: Batch) => Promise<void>,
  ) {
    this.renames = (options.rename ?? []).map((pair) => {
      const at = pair.lastIndexOf('=');
      return { from: pair.slice(0, at).trim(), to: pair.slice(at + 1).trim() };
    });
  }

  series(metric: string, tags: Tags = {}, field?: string): FileSeries {
    const rename = this.renames.find(({ from }) => matches({ glob: from }, metric));
    if (rename) rename.isUsed = true;
    const key = seriesKey(
      rename?.to ?? metric,
      { ...tags, ...this.options.tag },
      rename ? undefined : field,
    );
    const written = formatSeries({ metric: field ? `${metric} (field ${field})` : metric, tags });
    let series = this.all.get(key.key);
    if (series?.written === written) return series;
    if (series) {
      throw new InputError(
        `${quote(series.written)} and ${quote(written)} would both be stored as ${quote(formatSeries(key))}; check --rename and --tag`,
      );
    }
    if (written.includes('\uFFFD') && !this.options.encoding) {
      throw new InputError(
        `${quote(written)} has characters that cannot be decoded; give the file's --encoding`,
      );
    }
    checkRoomForSeries(this.all.size);
    series = new FileSeries(detached(key), detached(written), new SeenTimes(this.memory));
    this.all.set(key.key, series);
    return series;
  }

  /** For a repeated time, returns the label that came with it before. The caller counts it. */
  add(series: FileSeries, t: number, v: number, label = ''): string | undefined {
    if (series.slot < 0) series.slot = this.batch.addSeries(series.key);
    this.batch.add(series.slot, t, v);
    if (t < series.first) series.first = t;
    if (t > series.last) series.last = t;
    if (v < series.min) series.min = v;
    if (v > series.max) series.max = v;
    const earlier = series.seen.add(t, label);
    if (earlier === undefined) series.readings++;
    return earlier;
  }

  setUnit(series: FileSeries, unit: string | undefined): void {
    if (!unit || unit === series.unit) return;
    checkLabel('a unit', unit);
    if (isSameUnit((series.unit ??= detached(unit)), unit)) return;
    throw new InputError(
      `${quote(series.written)} changes its unit from ${quote(series.unit)} to ${quote(unit)}; ` +
        'import each part under its own --tag or --rename',
    );
  }

  flag(series: FileSeries, t: number, flag: string): void {
    if (!(series.flags ??= new FlagRuns()).add(t, flag)) return;
    checkLabel('a quality flag', flag);
    if (++this.flagRanges <= MAX_FLAG_RANGES) return;
    throw new InputError(
      `the quality flags change over ${MAX_FLAG_RANGES} times; split the file, or leave them out with --skip-columns`,
      'too-large',
    );
  }

  /** `message` names the place. */
  refuse(line: number, message: string): void {
    this.refused.add(line, message);
    this.checkStrict();
  }

  note(text: string): void {
    if (this.notes.size < MAX_NOTES) this.notes.add(text);
    else this.notes.add('Further notes are left out.');
  }

  /** Formats await this between runs of rows, which is what slows reading to the store's pace. */
  async storeIfFull(): Promise<void> {
    if (this.batch.length >= BATCH_READINGS) await this.flush();
  }

  /** Resolves once the store is no longer being called. */
  async settle(): Promise<void> {
    await this.storing?.catch(() => {});
  }

  async finish(format: string): Promise<FileResult> {
    this.checkStrict();
    const { missing, duplicated, refused } = this;
    const filled = [...this.all.values()].filter(({ readings }) => readings > 0);
    if (filled.length === 0) {
      const reasons = [...refused.causes.slice(0, 1), ...this.notes].slice(0, 5);
      throw new InputError(['the file holds no readings', ...reasons].join('. '));
    }
    if (this.batch.length > 0) await this.flush();
    await this.storing;
    this.noteDoubts(filled);
    const facts = filled.map(({ key, unit, flags }) => ({ key, unit, flags: flags?.ranges() }));
    const series = filled.map(
      ({ key: { metric, tags }, unit, readings, first, last, min, max }, i) => {
        const flags = [...new Set(facts[i].flags?.map(({ flag }) => flag))].slice(0, 20);
        return {
          metric,
          tags,
          unit,
          readings,
          first,
          last,
          min,
          max,
          ...(flags.length > 0 && { flags }),
        };
      },
    );
    const report = {
      format,
      readings: series.reduce((sum, one) => sum + one.readings, 0),
      missing: missing.count,
      duplicated: duplicated.count,
      refused: refused.count,
      lines: { missing: missing.lines, duplicated: duplicated.lines, refused: refused.lines },
      refusals: refused.causes,
      columns: Array.from(this.columns, ([name, role]) => ({ name, role })),
      series,
      notes: [...this.notes],
    };
    return { report, facts };
  }

  private checkStrict(): void {
    if (this.options.strict && this.refused.count > 0) throw new InputError(this.refused.causes[0]);
  }

  private noteDoubts(series: FileSeries[]): void {
    const extremes = new Set(series.flatMap(({ min, max }) => [min, max]));
    const marks = [...extremes].map(String).filter((text) => LIKELY_MARK.test(text));
    if (marks.length > 0) {
      this.note(
        `These values count as readings; if they mean "no reading", give --missing=${marks.join()}.`,
      );
    }
    const unused = this.renames.filter(({ isUsed }) => !isUsed).map(({ from }) => from);
    if (unused.length > 0) this.note(`--rename found no metric named ${listOf(unused)}.`);
    if (series.some(({ seen }) => seen.isUnsure)) {
      this.note('Too many rows are out of time order to count all the repeated times.');
    }
  }

  /** One batch is stored while the next is read. */
  private async flush(): Promise<void> {
    const full = this.batch;
    this.batch = new Batch(full.t.length);
    for (const series of this.all.values()) series.slot = -1;
    await this.storing;
    this.storing = this.store(full);
    // The failure is thrown by the next flush.
    this.storing.catch(() => {});
  }
}
