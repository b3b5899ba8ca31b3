import { InputError, LIMITS, quote } from '#domain';

export function placeOf(line: number, column?: string): string {
  return column === undefined ? `line ${line}` : `line ${line}, column ${quote(column)}`;
}

/** Puts the place in front of a refusal that was raised without one. */
export function located(error: unknown, line: number, column?: string): unknown {
  if (!(error instanceof InputError)) return error;
  return new InputError(`${placeOf(line, column)}: ${error.message}`, error.kind);
}

/** Names for a message, cut short so that a very wide file cannot flood it. */
export function listOf(names: readonly string[]): string {
  const more = names.length > 60 ? ` and ${names.length - 60} more` : '';
  return names.slice(0, 60).map(quote).join(', ') + more;
}

export function checkColumnsExist(option: string, given: string[] = [], names: string[]): void {
  const unknown = given.find((name) => !names.includes(name));
  if (unknown === undefined) return;
  throw new InputError(`${option}: there is no column ${quote(unknown)}, only ${listOf(names)}`);
}

export function lineTooLong(line: number, hint: string): InputError {
  return new InputError(
    `line ${line} is longer than the limit of ${LIMITS.lineBytes} bytes; ${hint}`,
    'too-large',
  );
}

/** Each takes about 2 kB while its file is read. */
const MAX_SERIES = 100_000;

export function checkRoomForSeries(soFar: number): void {
  if (soFar < MAX_SERIES) return;
  throw new InputError(`the file has more than ${MAX_SERIES} series; split it`, 'too-large');
}
