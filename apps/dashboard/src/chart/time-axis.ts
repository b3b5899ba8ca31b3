// uPlot's own time axis goes by the browser's zone, and is an hour out where that one's clocks change.
import { Temporal } from 'temporal-polyfill';
import { DAY, HOUR, MINUTE, SECOND, type TimeRange } from '#domain/light';

const [MONTH, YEAR] = [30 * DAY, 365 * DAY];

const roundUp = (n: number, step: number) => Math.ceil(n / step) * step;

/** Round times on the zone's clocks, about `step` apart. */
export function ticksOf({ from, to }: TimeRange, step: number, zone: string): number[] {
  const start = Temporal.Instant.fromEpochMilliseconds(Math.floor(from)).toZonedDateTimeISO(zone);
  const offset = start.offsetNanoseconds / 1e6;
  const first = roundUp(from + offset, step);
  const months = step >= YEAR ? 12 * Math.round(step / YEAR) : Math.round(step / MONTH);
  const firstMonth = roundUp(12 * start.year + start.month - 1, months);
  function nth(n: number): number {
    // Short steps go evenly through an hour that is skipped or repeated.
    if (step <= HOUR) return first + n * step - offset;
    const month = firstMonth + n * months;
    const onClocks =
      step >= MONTH
        ? new Temporal.PlainDate(Math.floor(month / 12), (month % 12) + 1, 1)
        : new Temporal.PlainDateTime(1970, 1, 1).add({ milliseconds: first + n * step });
    return onClocks.toZonedDateTime(zone).epochMilliseconds;
  }
  const ticks: number[] = [];
  for (let n = 0, at; (at = nth(n)) <= to; n++) if (at >= from) ticks.push(at);
  return ticks;
}

const DATE = { day: 'numeric', month: 'short', year: 'numeric' } as const;
const CLOCK = { hour: '2-digit', minute: '2-digit' } as const;

/** From each step up: a tick's label, and a second line for wherever that changes. */
const FORMS: [number, Intl.DateTimeFormatOptions, Intl.DateTimeFormatOptions?][] = [
  [YEAR, { year: 'numeric' }],
  [MONTH, { month: 'short' }, { year: 'numeric' }],
  [DAY, { day: 'numeric', month: 'short' }, { year: 'numeric' }],
  [MINUTE, CLOCK, DATE],
  [SECOND, { ...CLOCK, second: '2-digit' }, DATE],
  [0, { second: '2-digit', fractionalSecondDigits: 3 }, { ...DATE, ...CLOCK }],
];

export function labelsOf(ticks: number[], step: number, timeZone: string): string[] {
  const [, ...forms] = FORMS.find(([least]) => step >= least)!;
  const [labels, below = []] = forms.map((form) => {
    const format = new Intl.DateTimeFormat('en-GB', { ...form, timeZone });
    return ticks.map((at) => format.format(at));
  });
  return labels.map((label, i) => (below[i] === below[i - 1] ? label : `${label}\n${below[i]}`));
}
