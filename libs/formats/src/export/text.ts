// The exports that have a line for each reading.
import { DAY, HOUR, MINUTE, SECOND, formatValue, sortedTags } from '#domain';
import { arffHeader, arffValue } from '../arff/index.js';
import { csvText, tagsJson } from '../csv/rows.js';
import { EXPORT_COLUMNS, type ExportRun, type ExportWriter } from './runs.js';

/** A line is `start`, the time, `middle`, the value and `end`. */
type Frame = [start: string, middle: string, end: string];

function lines(
  header: string,
  formatTime: (t: number) => string,
  frameOf: (run: ExportRun) => Frame,
): ExportWriter {
  return async function* (runs) {
    yield header;
    for await (const run of runs) {
      const { t, v } = run;
      const [start, middle, end] = frameOf(run);
      let text = '';
      for (let i = 0; i < t.length; i++)
        text += start + formatTime(t[i]) + middle + formatValue(v[i]) + end;
      yield text;
    }
  };
}

const padded = (count: number, width: number, end: string) =>
  Array.from({ length: count }, (_, n) => String(n).padStart(width, '0') + end);
const [SIXTY, SECONDS, MILLISECONDS] = [
  padded(60, 2, ':'),
  padded(60, 2, '.'),
  padded(1000, 3, 'Z'),
];
let today = { start: NaN, text: '' };

/** What `toISOString` gives, which would take most of an export's time. */
function isoTime(t: number): string {
  const start = Math.floor(t / DAY) * DAY;
  if (start !== today.start) today = { start, text: new Date(t).toISOString().slice(0, 11) };
  const ms = (t - start) | 0;
  return (
    today.text +
    SIXTY[(ms / HOUR) | 0] +
    SIXTY[((ms / MINUTE) | 0) % 60] +
    SECONDS[((ms / SECOND) | 0) % 60] +
    MILLISECONDS[ms % SECOND]
  );
}

// The mark tells Excel that this is UTF-8.
export const writeCsv = lines(
  `\uFEFF${EXPORT_COLUMNS.join()}\r\n`,
  isoTime,
  ({ series, flags }) => [
    '',
    `,${csvText([[series.metric, tagsJson(series.tags)]])},`,
    `,${csvText([[series.unit, flags]])}\r\n`,
  ],
);

export const writeArff = lines(
  arffHeader(
    'readings',
    EXPORT_COLUMNS.map((name) =>
      name === 'time'
        ? { name, type: 'date', pattern: "yyyy-MM-dd'T'HH:mm:ss.SSSXXX" }
        : { name, type: name === 'value' ? 'numeric' : 'string' },
    ),
  ),
  isoTime,
  ({ series, flags }) => [
    '',
    `,${arffValue(series.metric)},${arffValue(tagsJson(series.tags))},`,
    `,${arffValue(series.unit ?? null)},${arffValue(flags)}\n`,
  ],
);

/** OpenTSDB allows none of these characters in a name, and has no escapes of its own. */
const escapeName = (name: string) => name.replace(/[%=#\s\p{Cc}]/gu, encodeURIComponent);

/** Whole seconds where they will do, then milliseconds, unless those would be taken for seconds. */
function timestamp(t: number): string {
  if (t % SECOND === 0 && Math.abs(t) < 2 ** 32 * SECOND) return String(t / SECOND);
  return Math.abs(t) >= 2 ** 32 ? String(t) : (t / SECOND).toFixed(3);
}

export const writeOpenTsdb = lines('', timestamp, ({ series: { metric, tags } }) => [
  // A line may start with the telnet command.
  `${metric === 'put' ? '%70ut' : escapeName(metric)} `,
  ' ',
  `${sortedTags(tags)
    .map(([name, value]) => ` ${escapeName(name)}=${escapeName(value)}`)
    .join('')}\n`,
]);
