import { InputError } from '#domain';

export interface Token {
  text: string;
  /** A quoted `?` or `{` is plain text. */
  quoted: boolean;
}

const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };
const TOKEN =
  /[\s,]*(?:%.*|$|'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|([{}]|[^\s,{}%'"][^\s,{}%]*))/sy;

/** As in Weka, commas and spaces both separate, and `%` starts a comment. */
export function tokensOf(line: string): Token[] {
  const tokens: Token[] = [];
  for (TOKEN.lastIndex = 0; ;) {
    const match = TOKEN.exec(line);
    if (!match) throw new InputError('a quote is not closed');
    const quoted: string | undefined = match[1] ?? match[2];
    const text = quoted?.replace(/\\(.)/gs, (_, char: string) => ESCAPES[char] ?? char) ?? match[3];
    if (text === undefined) return tokens;
    tokens.push({ text, quoted: quoted !== undefined });
  }
}

export function isMark(token: Token | undefined, mark: string): boolean {
  return token?.text === mark && !token.quoted;
}

/** The text as one token. */
export function toToken(text: string): string {
  if (/^[\w.+:/-]+$/.test(text)) return text;
  return `'${text.replace(/[\\'"%]/g, '\\$&').replace(/[\n\r\t]/g, (char) => JSON.stringify(char).slice(1, -1))}'`;
}
