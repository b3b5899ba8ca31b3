import { encodingExists, getDecoder } from 'iconv-lite';
import { detect } from 'jschardet';
import { InputError, LIMITS, quote } from '#domain';

export type Bytes = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

const PIECE_BYTES = 64 * 1024;
const HEAD_LINES = 500;
const ENCODINGS = ['ascii', 'UTF-8', 'UTF-8-SIG', 'UTF-16', 'UTF-16LE', 'UTF-16BE', 'windows-1252'];

/** Pieces of one size, so that what is inferred from a file never depends on how it arrived. */
async function* evenPieces(bytes: Bytes): AsyncGenerator<Uint8Array> {
  let piece = new Uint8Array(PIECE_BYTES);
  let length = 0;
  for await (const chunk of bytes) {
    for (let at = 0; at < chunk.length;) {
      const part = chunk.subarray(at, at + PIECE_BYTES - length);
      piece.set(part, length);
      at += part.length;
      length += part.length;
      if (length < PIECE_BYTES) continue;
      yield piece;
      piece = new Uint8Array(PIECE_BYTES);
      length = 0;
    }
  }
  yield piece.subarray(0, length);
}

function decoderFor(start: Uint8Array, given?: string) {
  const name = given ?? detect(start, { detectEncodings: ENCODINGS }).encoding;
  if (name === null) {
    throw new InputError(
      'this is a binary file, not text; save a workbook as CSV, or unpack an archive, first. ' +
        'If it is text, give its --encoding',
      'unsupported',
    );
  }
  const encoding = name.replace(/^(ascii|UTF-8-SIG)$/, 'utf-8');
  if (encodingExists(encoding)) return getDecoder(encoding);
  throw new InputError(`--encoding ${quote(name)} is not a known encoding`);
}

/** Text whose lines all end in \n. */
async function* decode(bytes: Bytes, encoding?: string) {
  let decoder;
  let afterReturn = false;
  for await (const piece of evenPieces(bytes)) {
    decoder ??= decoderFor(piece, encoding);
    const text = decoder.write(piece) + (piece.length < PIECE_BYTES ? (decoder.end() ?? '') : '');
    yield (afterReturn && text[0] === '\n' ? text.slice(1) : text).replace(/\r\n?/g, '\n');
    afterReturn = text.endsWith('\r');
  }
}

export function countLineEnds(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

/** A file's text, whose start can be looked at any number of times before it is read once. */
export class FileText {
  /** How much has been looked at. */
  heldLength = 0;
  private readonly source: AsyncGenerator<string, void>;
  private readonly held: string[] = [];

  constructor(bytes: Bytes, encoding?: string) {
    this.source = decode(bytes, encoding);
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
