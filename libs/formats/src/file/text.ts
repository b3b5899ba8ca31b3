import { InputError, LIMITS, quote } from '#domain';
import { type Bytes, PIECE_BYTES, evenPieces } from './bytes.js';
import { lineTooLong } from './refusals.js';

const HEAD_LINES = 500;
/** How much text may be held while looking ahead. */
const PEEK_LENGTH = 64 * 1024 * 1024;
const ENCODINGS = ['UTF-8', 'UTF-16', 'UTF-16LE', 'UTF-16BE', 'windows-1252'];

async function decoderFor(start: Uint8Array, given?: string) {
  // Both are large, and only imports need them.
  const { detect } = await import('jschardet');
  const { encodingExists, getDecoder } = await import('iconv-lite');
  const name = given ?? detect(start, { detectEncodings: ENCODINGS }).encoding;
  if (name === null) {
    throw new InputError(
      'this is a binary file of no known format; save an old .xls workbook as .xlsx or CSV. If it is text, give its --encoding',
      'unsupported',
    );
  }
  if (encodingExists(name)) return getDecoder(name);
  throw new InputError(`--encoding ${quote(name)} is not a known encoding`);
}

/** Text whose lines all end in \n. */
async function* decode(bytes: Bytes, encoding?: string) {
  let decoder;
  let afterReturn = false;
  for await (const piece of evenPieces(bytes)) {
    decoder ??= await decoderFor(piece, encoding);
    const text = decoder.write(piece) + (piece.length < PIECE_BYTES ? (decoder.end() ?? '') : '');
    yield (afterReturn && text[0] === '\n' ? text.slice(1) : text).replace(/\r\n?/g, '\n');
    afterReturn = text.endsWith('\r');
  }
}

/** A copy to keep, because a slice of text holds the whole piece that it was cut from in memory. */
export const detached = <T>(value: T): T => structuredClone(value);

export function countLineEnds(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

export type Pieces = AsyncIterable<string> | Iterable<string>;

/** Pieces that each end with a line, and the number of each one's first line. */
export async function* wholeLines(pieces: Pieces): AsyncGenerator<[text: string, line: number]> {
  let rest = '';
  let line = 1;
  for await (const piece of pieces) {
    const end = piece.lastIndexOf('\n') + 1;
    if (end > 0) {
      yield [rest + piece.slice(0, end - 1), line];
      line += countLineEnds(piece);
      rest = '';
    }
    rest += piece.slice(end);
    if (rest.length > LIMITS.lineBytes) throw lineTooLong(line, 'look for missing line ends');
  }
  if (rest !== '') yield [rest, line];
}

/** A file's text, whose start can be looked at any number of times before it is read once. */
export class FileText {
  private heldLength = 0;
  private readonly source: AsyncGenerator<string, void>;
  private readonly held: string[] = [];

  constructor(bytes: Bytes, encoding?: string) {
    this.source = decode(bytes, encoding);
  }

  /** Whether looking further ahead would hold too much. */
  get isFull(): boolean {
    return this.heldLength > PEEK_LENGTH;
  }

  /** Enough whole lines to tell the format and find a header. */
  async head(): Promise<string> {
    let head = '';
    let lines = 0;
    for await (const piece of this.peek()) {
      head += piece;
      lines += countLineEnds(piece);
      const enough = lines >= HEAD_LINES && head.length > PIECE_BYTES;
      if (enough || head.length > 3 * LIMITS.lineBytes) {
        const end = head.lastIndexOf('\n') + 1;
        return head.length - end > LIMITS.lineBytes ? head : head.slice(0, end);
      }
    }
    return head;
  }

  /** The text from its start. All that is taken stays in memory until it is read. */
  async *peek(): AsyncGenerator<string> {
    for (let i = 0; ; i++) {
      if (i === this.held.length) {
        const next = await this.source.next();
        if (next.done) return;
        this.held.push(next.value);
        this.heldLength += next.value.length;
      }
      yield this.held[i];
    }
  }

  async *read(): AsyncGenerator<string> {
    for (let piece; (piece = this.held.shift()) !== undefined;) yield piece;
    yield* this.source;
  }

  async close(): Promise<void> {
    await this.source.return();
  }
}
