/** The caller's input is wrong. The message names the place and the cause, and is shown as it is. */
export class InputError extends Error {
  constructor(
    message: string,
    readonly kind: 'invalid' | 'too-large' | 'conflict' | 'unsupported' = 'invalid',
  ) {
    super(message);
  }
}

/** Quotes users' text for a message, cut short so that a huge value cannot flood it. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}

export function messageOf(error: unknown): string {
  // A refused connection to a name with several addresses has no message of its own.
  if (error instanceof AggregateError) return error.errors.map(messageOf).join('; ');
  return error instanceof Error ? error.message : String(error);
}
