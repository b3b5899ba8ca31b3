import { InputError, MAX_TIME, MIN_TIME, quote, type ImportOptions } from '#domain';
import type { Output } from '../output.js';
import { clean, rowsOf } from '../rows.js';
import type { FileText } from '../text.js';
import { OrderSurvey, hasShortYear, orderIn, type DateOrder } from '../time/dates.js';
import { likelyUnit, parseEpoch } from '../time/epochs.js';
import { StampParser, stampShape } from '../time/stamps.js';
import { Timeline } from '../time/timeline.js';
import { Zone, parseOffset } from '../time/zone.js';
import type { Layout } from './layout.js';
import { timeText, type TimeColumns } from './time-columns.js';

/** How much text may be held while waiting for a date that tells day from month. */
const LOOKAHEAD_LENGTH = 64 * 1024 * 1024;
const ORDER_WORDS = { dmy: 'day, month, year', mdy: 'month, day, year', ymd: 'year, month, day' };

/** What the header and the units rows say about the time columns. */
function headings({ header, subheadings }: Layout, { positions }: TimeColumns): string {
  return [header, ...subheadings].flatMap((row) => positions.map((at) => row.cells[at])).join(' ');
}

/** Looks ahead through the file for as long as its dates leave the order open. */
export async function findDateOrder(
  text: FileText,
  layout: Layout,
  time: TimeColumns,
): Promise<DateOrder | undefined> {
  const stated = orderIn(headings(layout, time));
  if (stated || time.unit || time.compact) return stated;
  const survey = new OrderSurvey();
  for await (const rows of rowsOf(text.peek(), layout.separator)) {
    for (const { line, cells } of rows) {
      const shape = line > layout.header.line && stampShape(clean(cells[time.positions[0]]));
      if (shape) survey.observe(shape.date);
    }
    const inData = (rows.at(-1)?.line ?? 0) >= layout.sample[0].line;
    if (text.heldLength > LOOKAHEAD_LENGTH || (inData && (!survey.open || survey.order))) break;
  }
  return survey.order;
}

/** The zone for times that carry none: one in the time column's heading, or --timezone. */
function chooseZone(heading: string, option: string | undefined, output: Output) {
  const given = option === undefined ? undefined : new Zone(option);
  const words =
    heading.match(/(?<![a-z])(?:utc|gmt) ?[+-][\d:]+|\(\s*[+-][\d:]+|[a-z]{3,}/gi) ?? [];
  const stated = words
    .map((word) => word.replace(/^\(\s*/, ''))
    .find((word) => parseOffset(word) !== undefined && /^(utc|gmt|[^a-z]+$)/i.test(word));
  const abbreviation = words.find((word) => /^[A-Z]+$/.test(word) && parseOffset(word));
  // An abbreviation may mean another country's zone, so it yields to the option.
  const name = stated ?? (given ? undefined : abbreviation);
  if (name === undefined) return given;
  const ignored = given ? ', not in the zone given by --timezone' : '';
  output.note(`Times were read as ${name}, which the header names${ignored}.`);
  return new Zone(name);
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
    const first = timeText(layout.sample[0].cells, columns);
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
    this.text = timeText(cells, this.columns);
    if (unit === undefined) {
      if (!this.stamps.parse(this.text)) return false;
      this.wall = this.stamps.wall;
      this.offset = this.stamps.offset;
      return true;
    }
    const t = parseEpoch(this.text, unit);
    if (Number.isNaN(t)) return false;
    // A change of unit makes the number at least a thousand times larger or smaller.
    const size = Math.abs(t);
    const shrank = size < 5e9 && Math.abs(this.wall) > 100 * size && likelyUnit(this.wall);
    if (this.unitIsInferred && (size >= 5e12 || shrank)) {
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
      t = timeline.toUtc(this.checked(this.wall), this.zone, this.text, line);
    }
    return this.checked(t);
  }

  private checked(t: number): number {
    if (t >= MIN_TIME && t <= MAX_TIME) return t;
    throw new InputError(`${quote(this.text)} is outside the years 1 to 9999`);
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
