// Turns rows of (id, time, value, identity) into pages of readings.
import type { CopyStart, SeriesKey } from '#domain';
import { Batch, InputError, MAX_TIME, MIN_TIME, keyOf, quote, seriesKey } from '#domain';
import { DECIMAL, Refusal, StampParser, Timeline, Zone, causeOf, parseEpoch } from '#formats';
import type { Cell, Result } from './database.js';
import type { TagsOf } from './identities.js';
import type { TableMapping } from './mapping.js';

/** Large pages make full blocks. These keep one below the limit of a request. */
const PAGE_ROWS = 500_000;
const PAGE_SERIES = 20_000;
const MAX_CAUSES = 50;
const IDS_PER_CAUSE = 5;
const NO_ZONE =
  'has times with no zone; add "timezone" to the mapping, such as UTC, Europe/Berlin or "-08:00"';

export interface Unmapped {
  cause: string;
  rows: number;
  firstIds: string[];
}

interface Sensor {
  key: SeriesKey;
  timeline: Timeline;
  /** Its place in the last batch that it had a reading in. */
  index: number;
}

export class PageMaker {
  /** Whether the time column has one of the database's own types for dates. */
  readonly hasDates: boolean;
  private readonly causes = new Map<string, Unmapped>();
  private readonly sensors = new Map<Cell, Sensor | Refusal>();
  private readonly stamps: StampParser;
  private readonly zone?: Zone;
  private batch = new Batch(PAGE_ROWS);
  private unmappedRows = 0;
  private lastTimes = new Map<string, number>();

  /** Throws if the mapping leaves the meaning of the times open. */
  constructor(
    private readonly table: TableMapping,
    timeKind: Result['columns'][number]['kind'],
    private readonly tagsOf: TagsOf,
  ) {
    const column = `column ${quote(table.columns.time)}`;
    const timezone = timeKind === 'instant' ? 'UTC' : table.timezone;
    if (timeKind === 'local' && timezone === undefined) throw new Error(`${column} ${NO_ZONE}`);
    if (timeKind === 'number' && !table.timeUnit) {
      throw new Error(`${column} holds numbers; add "timeUnit" to the mapping: s, ms, us or ns`);
    }
    this.hasDates = timeKind === 'instant' || timeKind === 'local';
    if (this.hasDates) this.table = { ...table, timeUnit: undefined };
    this.zone = timezone === undefined ? undefined : new Zone(timezone);
    this.stamps = new StampParser(table.dateOrder);
  }

  get unmapped(): Unmapped[] {
    return [...this.causes.values()];
  }

  resume({ series }: CopyStart): void {
    this.lastTimes = new Map(series.map((one) => [keyOf(one), one.last]));
  }

  add(rows: Cell[][]): void {
    const { batch } = this;
    for (const row of rows) {
      try {
        const sensor = this.sensorOf(row[3]);
        const t = this.timeOf(row[1], sensor);
        const v = this.valueOf(row[2]);
        if (batch.series[sensor.index] !== sensor.key) sensor.index = batch.addSeries(sensor.key);
        batch.add(sensor.index, t, v);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        this.unmappedRows++;
        this.note(error.cause, String(row[0]));
      }
    }
  }

  get isFull(): boolean {
    const { length, series } = this.batch;
    return length + this.unmappedRows >= PAGE_ROWS || series.length >= PAGE_SERIES;
  }

  /** What was added since the last call. */
  take() {
    const page = { batch: this.batch, unmapped: this.unmappedRows };
    this.batch = new Batch(PAGE_ROWS);
    this.unmappedRows = 0;
    return page;
  }

  private note(given: string, id: string): void {
    const cause = this.causes.has(given) || this.causes.size < MAX_CAUSES ? given : 'other causes';
    const group = this.causes.get(cause) ?? { cause, rows: 0, firstIds: [] };
    this.causes.set(cause, group);
    if (group.rows++ < IDS_PER_CAUSE) group.firstIds.push(id);
  }

  private sensorOf(identity: Cell): Sensor {
    let sensor = this.sensors.get(identity);
    if (!sensor) {
      const tags = this.tagsOf(String(identity ?? ''));
      const key = tags && seriesKey(this.table.metric, tags);
      sensor = key
        ? { key, timeline: new Timeline(false, this.lastTimes.get(keyOf(key))), index: 0 }
        : new Refusal(
            identity === null
              ? 'the identity is NULL'
              : `identity ${quote(String(identity))} has no tags in the lookup`,
          );
      this.sensors.set(identity, sensor);
    }
    if (sensor instanceof Refusal) throw sensor;
    return sensor;
  }

  private valueOf(cell: Cell): number {
    if (cell === null) throw new Refusal('the value is NULL');
    const value = typeof cell === 'number' ? cell : DECIMAL.test(cell.trim()) ? Number(cell) : NaN;
    if (!Number.isFinite(value))
      throw new Refusal(`the value ${quote(String(cell))} is not a number`);
    if (this.table.missing?.includes(value))
      throw new Refusal(`the value ${value} means "no reading"`);
    return value;
  }

  private timeOf(cell: Cell, { timeline }: Sensor): number {
    const { stamps, table } = this;
    if (cell === null) throw new Refusal('the time is NULL, or a date such as 0000-00-00');
    let wall = NaN;
    let offset = NaN;
    if (this.hasDates && typeof cell === 'number') wall = Math.floor(cell);
    else if (table.timeUnit) {
      wall = parseEpoch(String(cell), table.timeUnit);
      if (table.timeUnit !== 'excel') offset = 0;
    } else if (this.parse(String(cell))) ({ wall, offset } = stamps);
    if (!(wall >= MIN_TIME && wall <= MAX_TIME))
      throw new Refusal(`${quote(String(cell))} is not a time in the years 1 to 9999`);
    if (!Number.isNaN(offset)) return wall - offset;
    if (!this.zone) throw new Error(`column ${quote(table.columns.time)} ${NO_ZONE}`);
    try {
      return timeline.toUtc(wall, this.zone, 0);
    } catch (error) {
      // Its advice is for files.
      throw new Refusal(causeOf(error).split(/[.;] /)[0]);
    }
  }

  private parse(text: string): boolean {
    try {
      return this.stamps.parse(text);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new Error(error.message.replace('--date-order', '"dateOrder":'));
    }
  }
}
