// Files of Influx line protocol and OpenTSDB import text, read by the parsers that serve agents.
import { InputError, type ImportOptions, quote } from '#domain';
import { LineParser } from '../../influx/lines.js';
import { PutLineParser } from '../../opentsdb/lines.js';
import type { ParsedWrite } from '../../parsed.js';
import { isWanted } from '../names.js';
import { MissingMarks } from '../numbers.js';
import type { FileSeries, Output } from '../output.js';
import { checkColumnsExist, located } from '../refusals.js';
import { type FileText, countLineEnds, wholeLines } from '../text.js';
import { changedUnit, likelyUnit } from '../time/epochs.js';
import type { Kind } from './kind.js';

const INFLUX_LINE =
  /^\s*(?:[^\s\\,]|\\.)+(?:,(?:[^\s\\,=]|\\.)+=(?:[^\s\\,]|\\.)+)* +(?:[^\s\\,=]|\\.)+=[-+\d."tfTF]/;
const PUT_LINE =
  /^\s*(?:put\s+)?\S+\s+-?\d+(?:\.\d+)?\s+(?:[-+.\d][\w.+-]*|NaN)(?:\s+[^\s=]+=\S+)*\s*$/;
/** What `influx_inspect export` writes between the lines. */
const STATEMENT = /^CREATE (?:DATABASE|RETENTION POLICY) .*/gm;
const DATABASE = /^# CONTEXT-DATABASE: *(.*?) *$/m;

function firstLines(head: string): string[] {
  const lines = head.replace(STATEMENT, '').split('\n', 500);
  return lines.filter((line) => /^\s*[^#\s]/.test(line)).slice(0, 20);
}

function mostlyMatch(head: string, shape: RegExp): boolean {
  const lines = firstLines(head);
  return 2 * lines.filter((line) => shape.test(line.slice(0, 10_000))).length > lines.length;
}

type Parse = (text: string) => ParsedWrite;

/** Finds the line of each reading in a piece. That takes parsing line by line, so it is done only on demand. */
function lineFinder(piece: string, first: number, parse: Parse) {
  let lines: number[] | undefined;
  return (reading: number) => {
    lines ??= piece
      .split('\n')
      .flatMap((text, i) => Array<number>(parse(text).batch.length).fill(first + i));
    return lines[reading] ?? first;
  };
}

/** Puts pieces of lines into the output. */
class LineReader {
  /** By the parser's key, and null for one that is not wanted. */
  private readonly series = new Map<string, FileSeries | null>();
  private readonly names = new Set<string>();
  private readonly marks: MissingMarks;
  private lastTime = NaN;

  /** `inferredUnit` is checked against every time. */
  constructor(
    private readonly options: ImportOptions,
    private readonly output: Output,
    private readonly inferredUnit?: string,
  ) {
    this.marks = new MissingMarks(options.missing ?? []);
  }

  read(piece: string, first: number, parse: Parse): void {
    const { output } = this;
    const { batch, errors, refused } = parse(piece);
    for (const { item, cause } of errors) {
      const line = first + item - 1;
      if (/not a finite number: "?nan/i.test(cause) && !this.inferredUnit) output.missing.add(line);
      else output.refuse(line, `line ${line}: ${cause}`);
    }
    output.refused.count += refused - errors.length;

    const lineOf = lineFinder(piece, first, parse);
    const series = batch.series.map(({ key, metric, tags, field }) => {
      const id = field ? key + field : key;
      if (!this.series.has(id)) {
        this.names.add(metric);
        this.series.set(
          id,
          isWanted(metric, this.options) ? output.series(metric, tags, field) : null,
        );
      }
      return this.series.get(id);
    });
    for (let i = 0; i < batch.length; i++) {
      const one = series[batch.index[i]];
      if (!one) continue;
      const t = batch.t[i];
      if (Number.isNaN(t) || (this.inferredUnit && changedUnit(this.lastTime, t))) {
        throw located(this.badTime(t), lineOf(i));
      }
      this.lastTime = t;
      const tally = this.marks.hasValue(batch.v[i])
        ? output.missing
        : output.add(one, t, batch.v[i]) !== undefined && output.duplicated;
      if (tally) tally.add(tally.isFull ? first : lineOf(i));
    }
  }

  finish(): void {
    checkColumnsExist('--columns', this.options.columns, [...this.names]);
    checkColumnsExist('--skip-columns', this.options.skipColumns, [...this.names]);
  }

  private badTime(t: number): InputError {
    return new InputError(
      Number.isNaN(t)
        ? 'there is no timestamp; to store lines at the present time, send them to /write'
        : `the timestamp does not look like ${this.inferredUnit} since 1970, as the others do; if it is, give --time-unit ${this.inferredUnit}`,
    );
  }
}

async function findPrecision(text: FileText): Promise<string> {
  const stamps = firstLines(await text.head()).flatMap(
    (line) => / -?(\d+)\s*$/.exec(line)?.[1] ?? [],
  );
  const [usual = '1e18'] = stamps.sort((a, b) => +a - +b).slice(stamps.length >> 1);
  const unit = likelyUnit(Number(usual));
  if (unit) return unit;
  throw new InputError(
    `the unit of timestamp ${quote(usual)} is not clear; give --time-unit s, ms, us or ns`,
  );
}

export const INFLUX: Kind = {
  name: 'influx',
  recognises: (head) => mostlyMatch(head, INFLUX_LINE),
  async read(text, options, output) {
    const precision = options.timeUnit ?? (await findPrecision(text));
    if (!options.timeUnit) output.note(`Times were read as ${precision} since 1970.`);
    const reader = new LineReader(options, output, options.timeUnit ? undefined : precision);
    const parser = new LineParser();
    let db: string | undefined;
    const parse = (lines: string) =>
      parser.parse(Buffer.from(lines), { precision, db, nowMs: NaN });
    for await (const [piece, first] of wholeLines(text.read())) {
      let line = first;
      // Every other part is the name of the database that the following lines belong to.
      for (const [i, part] of piece.replace(STATEMENT, '').split(DATABASE).entries()) {
        if (i % 2 === 1) db = part || undefined;
        else reader.read(part, line, parse);
        line += countLineEnds(part);
      }
      await output.storeIfFull();
    }
    reader.finish();
  },
};

export const OPENTSDB: Kind = {
  name: 'opentsdb',
  // A table of three columns has the same shape, but a header too.
  recognises: (head) =>
    mostlyMatch(head, PUT_LINE) &&
    (head.includes('=') || PUT_LINE.test(firstLines(head)[0].slice(0, 10_000))),
  async read(text, options, output) {
    const reader = new LineReader(options, output);
    const parser = new PutLineParser();
    for await (const [piece, first] of wholeLines(text.read())) {
      reader.read(piece, first, (lines) => parser.parse(Buffer.from(lines)));
      await output.storeIfFull();
    }
    reader.finish();
  },
};
