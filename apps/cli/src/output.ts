import type { CommonOptions } from './options.js';

type Cell = string | number | null | undefined;

/** Users' text must not reach the terminal as control sequences. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export const time = (t: number | null) =>
  t === null ? '' : new Date(t).toISOString().replace('.000Z', 'Z');
export const count = (n: number) => n.toLocaleString('en-US');
export const plural = (n: number, noun: string, nouns = `${noun}s`) =>
  `${count(n)} ${n === 1 ? noun : nouns}`;

/** Columns of numbers are aligned to the right. */
export function table(headings: string[], rows: Cell[][]): string {
  if (rows.length === 0) return 'None.';
  const lines = [headings, ...rows].map((row) => row.map((cell) => printable(String(cell ?? ''))));
  const widths = headings.map((_, c) =>
    lines.reduce((width, line) => Math.max(width, line[c].length), 0),
  );
  const pad = (cell: string, c: number) =>
    typeof rows[0][c] === 'number' ? cell.padStart(widths[c]) : cell.padEnd(widths[c]);
  return lines.map((line) => line.map(pad).join('  ').trimEnd()).join('\n');
}

/** Prints the answer as JSON, or else as `describe` puts it. */
export function show<Answer>(
  { json }: CommonOptions,
  answer: Answer,
  describe: (answer: Answer) => string,
): void {
  console.log(json ? JSON.stringify(answer) : describe(answer));
}

const BAR_WIDTH = 30;
const REDRAW_MS = 80;

/** Draws on standard error, and only if that is a terminal. */
export class ProgressBar {
  private drawnAt = 0;

  update(share: number, label: string): void {
    if (!process.stderr.isTTY || (share < 1 && Date.now() - this.drawnAt < REDRAW_MS)) return;
    this.drawnAt = Date.now();
    const bar = '█'.repeat(Math.round(Math.min(share, 1) * BAR_WIDTH)).padEnd(BAR_WIDTH, '░');
    const line = `${bar} ${String(Math.floor(100 * share)).padStart(3)}% ${printable(label)}`;
    process.stderr.write(`\r${line.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
  }

  clear(): void {
    if (this.drawnAt > 0) process.stderr.write('\r\x1b[K');
  }
}

/** Advice that is no part of the answer, so it goes to standard error. */
export function note(text: string): void {
  console.error(`Note: ${printable(text)}`);
}

const FILE_ERRORS: Record<string, string | undefined> = {
  ENOENT: 'there is no such file',
  EISDIR: 'this is a directory, not a file',
  EACCES: 'you may not read this file',
};

/** The error, said of a file. */
export function fileError(path: string, error: unknown): Error {
  const { code = '', message } = error as NodeJS.ErrnoException;
  return new Error(`${path}: ${FILE_ERRORS[code] ?? message}`);
}
