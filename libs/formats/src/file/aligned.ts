// Columns that are parted by spaces. Where they also line up, a word's place says which column it
// belongs to, so a heading may have spaces and a cell may be empty.
import type { Row } from './rows.js';
import { isTimeName } from './table/layout.js';
import { type Pieces, wholeLines } from './text.js';

interface Word {
  text: string;
  start: number;
  end: number;
}
type Span = Omit<Word, 'text'>;

const SAMPLE_LINES = 200;
const MAX_HELD_LINES = 100;
const RULER = /^[\s=_*+|-]*$/;
const DATA = /^\s*\d/;
// "10:15 PM" is one cell.
const WORD = /"[^"]*"|\d:\d\d [AP]M\b|\S(?:\d:\d\d [AP]M\b|:\d\d [AP]M\b|\S)*/g;

function wordsOf(line: string): Word[] {
  return Array.from(line.matchAll(WORD), ({ 0: text, index }) => {
    return { text, start: index, end: index + text.length };
  });
}

/** Where each column lies, going by the lines that have every cell. Empty if they do not line up. */
function findSpans(lines: string[]): Span[] {
  const all = lines.filter((line) => DATA.test(line)).map(wordsOf);
  const counts = new Map<number, number>();
  for (const { length } of all) counts.set(length, (counts.get(length) ?? 0) + 1);
  // A few longer lines are remarks.
  const width = Math.max(...[...counts].map(([n, count]) => (10 * count >= all.length ? n : 0)), 0);
  const full = all.filter(({ length }) => length === width);
  const spans = Array.from({ length: width }, (_, at) => ({
    start: Math.min(...full.map((words) => words[at].start)),
    end: Math.max(...full.map((words) => words[at].end)),
  }));
  const isPadded = lines.some((line) => DATA.test(line) && /\S {2}/.test(line));
  return isPadded && spans.every((span, at) => at === 0 || spans[at - 1].end < span.start)
    ? spans
    : [];
}

/** Negative where they overlap. */
const gap = (a: Span, b: Span) => Math.max(a.start, b.start) - Math.min(a.end, b.end);

/** Adds the columns that only the header shows, as they are empty in the first rows. */
function withEmptyColumns(spans: Span[], header: string): Span[] {
  const words = wordsOf(header);
  if (spans.length === 0 || words.length <= spans.length) return spans;
  const alone = words.filter(
    (word, i) =>
      spans.every((span) => gap(word, span) > 0) &&
      [words[i - 1], words[i + 1]].every((other) => !other || gap(word, other) > 1),
  );
  return [...spans, ...alone].sort((a, b) => a.start - b.start);
}

const isHeading = (line: string) => !DATA.test(line) && line.split(/\s+/).some(isTimeName);

function cellsOf(line: string, spans: Span[]): string[] {
  if (RULER.test(line)) return [''];
  const isData = DATA.test(line);
  const texts = line.match(WORD) ?? [];
  if (spans.length === 0 || (isData && texts.length >= spans.length)) return texts;
  const words = wordsOf(line);
  const isFlushRight = spans.every((span) => words.some((word) => word.end === span.end));
  let at = 0;
  const isPast = (word: Word) =>
    isFlushRight ? word.end > spans[at].end : gap(word, spans[at + 1]) < gap(word, spans[at]);
  const places = words.map((word) => {
    while (at + 1 < spans.length && isPast(word)) at++;
    return at;
  });
  const overlaps = words.map((word, i) => gap(word, spans[places[i]]) < 0);
  const isInPlace = !overlaps.includes(false);
  if (
    isData
      ? !isInPlace || new Set(places).size < words.length
      : !isInPlace && words.length === spans.length
  )
    return texts;
  // The first word of "DO Conc" may lie between two columns, but is nearest to its second.
  for (let i = words.length - 2; i >= 0; i--) {
    const toNext = words[i + 1].start - words[i].end;
    if (!overlaps[i] && toNext === 1 && i > 0 && words[i].start - words[i - 1].end > 1)
      places[i] = places[i + 1];
  }
  const cells = spans.map(() => '');
  words.forEach(({ text }, i) => (cells[places[i]] = `${cells[places[i]]} ${text}`.trimStart()));
  return cells;
}

export async function* alignedRows(pieces: Pieces): AsyncGenerator<Row[]> {
  let spans: Span[] | undefined;
  /** Headings wait for the data below them, which shows where the columns lie. */
  let held: { line: number; text: string }[] = [];
  const release = (rows: Row[]) => {
    for (const { line, text } of held) rows.push({ line, cells: cellsOf(text, spans ?? []) });
    held = [];
    return rows;
  };
  for await (const [piece, first] of wholeLines(pieces)) {
    const lines = piece.split('\n');
    const rows: Row[] = [];
    for (const [i, text] of lines.entries()) {
      const isData = DATA.test(text);
      const heading = isData ? held.findLast((one) => isHeading(one.text)) : undefined;
      if (isData && (!spans || heading)) {
        const below = lines.slice(i, i + SAMPLE_LINES);
        const end = below.findIndex(isHeading);
        spans = withEmptyColumns(
          findSpans(end < 0 ? below : below.slice(0, end)),
          heading?.text ?? '',
        );
      }
      held.push({ line: first + i, text });
      if (isData || held.length > MAX_HELD_LINES) release(rows);
    }
    yield rows;
  }
  yield release([]);
}
