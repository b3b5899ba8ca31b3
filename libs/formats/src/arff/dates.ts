import { InputError, quote } from '#domain';
import { fullYear } from '../file/time/dates.js';

const DEFAULT_PATTERN = "yyyy-MM-dd'T'HH:mm:ss";
const PART = /'([^']*)'|([a-zA-Z])\2*|[^a-zA-Z']/g;

function sourceOf(run: string, letter: string, isPacked: boolean): string | undefined {
  if ('EaXZz'.includes(letter)) return String.raw`([\w+:-]+)`;
  if (letter === 'M' && run.length > 2) return '([a-z]+)';
  if (!'yYMdHkhmsS'.includes(letter)) return undefined;
  return isPacked ? String.raw`(\d{${run.length}})` : String.raw`(\d+)`;
}

/**
 * Turns dates in a pattern of Java's SimpleDateFormat into year-first text. A date that does not fit
 * the pattern is refused, as in Weka. Two-digit years run from 1969 to 2068.
 */
export function dateConverter(pattern = DEFAULT_PATTERN): (text: string) => string {
  const letters: string[] = [];
  const source = pattern.replace(PART, (run, literal?: string, letter?: string, at = 0) => {
    if (!letter) return (literal ?? run).replace(/\W/g, '\\$&');
    letters.push({ Y: 'y', k: 'H', h: 'H', X: 'Z', z: 'Z' }[letter] ?? letter);
    const field = sourceOf(run, letter, /[a-zA-Z]/.test(pattern[at + run.length] ?? ''));
    if (field) return field;
    throw new InputError(
      `the date pattern ${quote(pattern)} has the letter ${letter}, which is not supported`,
    );
  });
  const shape = new RegExp(`^${source}$`, 'i');
  const [y, M, d, H, m, s, S, a, Z] = Array.from('yMdHmsSaZ', (letter) => letters.indexOf(letter));
  if (y < 0) throw new InputError(`the date pattern ${quote(pattern)} has no year`);
  return (text) => {
    const fields = shape.exec(text)?.slice(1);
    if (!fields) throw new InputError(`${quote(text)} is not a date like ${quote(pattern)}`);
    const at = (i: number, width = 2, absent = '0') => (fields[i] ?? absent).padStart(width, '0');
    const date = `${fullYear(fields[y])}-${at(M, 2, '1')}-${at(d, 2, '1')}`;
    // A pattern may spell UTC as a plain letter.
    const zone = fields[Z] ?? (pattern.endsWith("Z'") ? 'Z' : '');
    return `${date} ${at(H)}:${at(m)}:${at(s)}.${at(S, 3)}${a < 0 ? '' : ` ${fields[a]}`}${zone}`;
  };
}
