import { InputError, MAX_TIME, MIN_TIME, quote, type ImportOptions } from '#domain';
import { Refusal } from '../../parsed.js';
import type { Output } from '../output.js';
import type { RowSource } from '../rows.js';
import { OrderSurvey, hasShortYear, orderIn, type DateOrder } from '../time/dates.js';
import { changedUnit, parseEpoch } from '../time/epochs.js';
import { zoneInHeading } from '../time/headings.js';
import { StampParser, stampShape } from '../time/stamps.js';
import { Timeline } from '../time/timeline.js';
import { Zone } from '../time/zone.js';
import type { Layout } from './layout.js';
import type { TimeColumns } from './time-columns.js';

const ORDER_WORDS = { dmy: 'day, month, year', mdy: 'month, day, year', ymd: 'year, month, day' };

/** What the header and the units rows say about the time columns. */
function headings({ header, subheadings }: Layout, { positions }: TimeColumns): string {
  return [header, ...subheadings].flatMap((row) => positions.map((at) => row.cells[at])).join(' ');
}

export const statedOrder = (layout: Layout, time: TimeColumns) => orderIn(headings(layout, time));

/** Looks ahead through the file for as long as its dates leave the order open. */
export async function findDateOrder(
  source: RowSource,
  layout: Layout,
  time: TimeColumns,
): Promise<DateOrder | undefined> {
  const stated = statedOrder(layout, time);
  if (time.unit) return undefined;
  const survey = new OrderSurvey();
  for await (const rows of source.peek()) {
    for (const { line, cells } of rows) {
      const text = line > layout.header.line ? time.text(cells) : '';
      const shape = stampShape(text);
      if (shape) survey.observe(shape.date, text);
    }
    const inData = (rows.at(-1)?.line ?? 0) >= layout.sample[0].line;
    if (inData && (!survey.open || survey.order)) break;
  }
  // Some programs write dates as the computer's locale does, below a heading that never changes.
  return stated && survey.allows(stated) ? stated : survey.order;
}

/** The zone for times that carry none: one in the time column's heading, or --timezone. */
function chooseZone(heading: string, option: string | undefined, output: Output) {
  const given = option === undefined ? undefined : new Zone(option);
  const stated = zoneInHeading(heading);
  // An abbreviation may mean another country's zone, so it yields to the option.
  if (!stated || (given && !stated.isExact)) return given;
  const ignored =
    given && given.name !== stated.name ? ', not in the zone given by --timezone' : '';
  output.note(`Times were read as ${stated.name}, which the header names${ignored}.`);
  return new Zone(stated.name);
}

/** Reads each row's time. */
export class Times {
  private readonly stamps: StampParser;
  private readonly zone?: Zone;
  private readonly startsFalling: boolean;
  private readonly unitIsInferred: boolean;
  private text = '';
  private wall = NaN;
  private offset = NaN;

  constructor(
    readonly columns: TimeColumns,
    order: DateOrder | undefined,
    layout: Layout,
    options: ImportOptions,
    output: Output,
  ) {
    this.stamps = new StampParser(order);
    this.zone = chooseZone(headings(layout, columns), options.timezone, output);
    this.unitIsInferred = options.timeUnit === undefined;
    this.startsFalling = this.isFalling(layout);
    const first = columns.text(layout.sample[0].cells);
    if (order && !options.dateOrder) output.note(`Dates were read as ${ORDER_WORDS[order]}.`);
    if (hasShortYear(stampShape(first)?.date ?? '0000')) {
      output.note('Two-digit years were read as 1969 to 2068.');
    }
    if (columns.unit && this.unitIsInferred) {
      output.note(`Times were read as ${columns.unit} since 1970.`);
    }
  }

  newTimeline(): Timeline {
    return new Timeline(this.startsFalling);
  }

  /** False when the row has no time. Otherwise `toUtc` gives it. */
  parse(cells: string[]): boolean {
    const { unit } = this.columns;
    this.text = this.columns.text(cells);
    if (unit === undefined) {
      if (!this.stamps.parse(this.text)) return false;
      this.wall = this.stamps.wall;
      this.offset = this.stamps.offset;
      return true;
    }
    const t = parseEpoch(this.text, unit);
    if (Number.isNaN(t)) return false;
    if (this.unitIsInferred && changedUnit(this.wall, t)) {
      throw new InputError(
        `${quote(this.text)} does not look like ${unit} since 1970, as the other times do; ` +
          `if it is, give --time-unit ${unit}`,
      );
    }
    this.wall = t;
    this.offset = unit === 'excel' ? NaN : 0;
    return true;
  }

  toUtc(timeline: Timeline, line: number): number {
    let t = this.wall - this.offset;
    if (Number.isNaN(t)) {
      if (!this.zone) {
        throw new InputError(
          `${quote(this.text)} has no time zone; give --timezone, such as UTC, Europe/Berlin or -08:00`,
        );
      }
      t = timeline.toUtc(this.checked(this.wall), this.zone, line);
    }
    return this.checked(t);
  }

  private checked(t: number): number {
    if (t >= MIN_TIME && t <= MAX_TIME) return t;
    throw new Refusal(`${quote(this.text)} is outside the years 1 to 9999`);
  }

  /** Whether the newest row comes first, for a file that starts inside a repeated hour. */
  private isFalling({ sample }: Layout): boolean {
    let trend = 0;
    for (const { cells } of sample.slice(0, 200)) {
      const before = this.wall;
      try {
        if (this.parse(cells)) trend += Math.sign(this.wall - before) || 0;
      } catch {
        // The row is refused, with its place, when it is read.
        break;
      }
    }
    this.wall = NaN;
    return trend < 0;
  }
}
