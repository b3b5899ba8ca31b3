import { Temporal } from 'temporal-polyfill';
import { DAY, HOUR, InputError, MINUTE, quote } from '#domain';

/** Hours east of UTC. Abbreviations with several common meanings, such as IST, are left out. */
// prettier-ignore
const ABBREVIATIONS = new Map(Object.entries({
  Z: 0, UTC: 0, GMT: 0, CET: 1, CEST: 2, MEZ: 1, MESZ: 2, EET: 2, EEST: 3, JST: 9,
  EST: -5, EDT: -4, CST: -6, CDT: -5, MST: -7, MDT: -6, PST: -8, PDT: -7,
  AST: -4, ADT: -3, NST: -3.5, NDT: -2.5, AWST: 8, ACST: 9.5, ACDT: 10.5, CHST: 10,
  BST: 1, WET: 0, WEST: 1, SAST: 2, HKT: 8, SGT: 8, KST: 9,
  AKST: -9, AKDT: -8, HST: -10, AEST: 10, AEDT: 11, NZST: 12, NZDT: 13,
}));

/** Milliseconds east of UTC in `Z`, `+02:00`, `-0800`, `GMT-4` or `PDT`. */
export function parseOffset(text: string): number | undefined {
  const upper = text.toUpperCase();
  const named = ABBREVIATIONS.get(upper);
  if (named !== undefined) return named * HOUR;
  const [, sign, hours, minutes = '0'] =
    /^(?:UTC|GMT)? ?([+-])(\d\d?)(?::?([0-5]\d))?$/.exec(upper) ?? [];
  if (!sign || Number(hours) > 18) return undefined;
  return (sign === '-' ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE);
}

/** The offsets in force around one day. They are equal unless the clocks change, at `changeAt`. */
export interface Offsets {
  before: number;
  after: number;
  changeAt: number;
}

const MAX_CACHED_DAYS = 100_000;

/** An IANA zone or a fixed offset. Temporal takes microseconds a call, so it is asked once a day. */
export class Zone {
  private readonly fixed?: Offsets;
  private readonly days = new Map<number, Offsets>();
  private last?: { day: number; offsets: Offsets };

  constructor(readonly name: string) {
    // Abbreviations go to Temporal first, which knows CET as a zone with summer time.
    if (/^[a-z]/i.test(name) && name !== 'UTC' && Zone.exists(name)) return;
    const offset = parseOffset(name);
    if (offset === undefined) {
      throw new InputError(
        `--timezone ${quote(name)} is neither a zone such as Europe/Berlin nor an offset such as -08:00`,
      );
    }
    this.fixed = { before: offset, after: offset, changeAt: Infinity };
  }

  /** `wall` is a clock's reading, in milliseconds as if it were UTC. */
  offsetsNear(wall: number): Offsets {
    if (this.fixed) return this.fixed;
    const day = Math.floor(wall / DAY);
    if (this.last?.day === day) return this.last.offsets;
    let offsets = this.days.get(day);
    if (!offsets) {
      if (this.days.size === MAX_CACHED_DAYS) this.days.clear();
      const start = zoned((day - 1) * DAY, this.name);
      const before = start.offsetNanoseconds / 1e6;
      const after = zoned((day + 2) * DAY, this.name).offsetNanoseconds / 1e6;
      const change = before === after ? null : start.getTimeZoneTransition('next');
      offsets = { before, after, changeAt: change?.epochMilliseconds ?? Infinity };
      this.days.set(day, offsets);
    }
    this.last = { day, offsets };
    return offsets;
  }

  /** The offset outside daylight saving, in either hemisphere. */
  standardOffset(year: number): number {
    const inMonth = (month: number) => this.offsetsNear(Date.UTC(year, month, 15)).before;
    return Math.min(inMonth(0), inMonth(6));
  }

  private static exists(name: string): boolean {
    try {
      zoned(0, name);
      return true;
    } catch {
      return false;
    }
  }
}

function zoned(t: number, zone: string): Temporal.ZonedDateTime {
  return Temporal.Instant.fromEpochMilliseconds(t).toZonedDateTimeISO(zone);
}
