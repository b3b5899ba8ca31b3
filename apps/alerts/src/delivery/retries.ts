import { DAY, MINUTE, SECOND } from '#domain';
import type { Message, Outcome } from '#storage';

/** An attempt that did not get through. */
export interface Failure {
  error: string;
  /**
   * `briefly`: the receiver objects to this message, which must not hold up the next for long.
   * `never`: trying again cannot help. `gone`: nor can any later message.
   */
  retry: 'later' | 'briefly' | 'never' | 'gone';
  /** From `Retry-After`. */
  pauseMs?: number;
}

/** Later messages wait behind a failed one, so a mended receiver must be noticed soon. */
const LONGEST_BACKOFF_MS = 5 * MINUTE;
const GIVE_UP_MS = 3 * DAY;
const BRIEF_RETRIES = 4;

export function outcomeOf(message: Message, failure: Failure | undefined): Outcome {
  if (!failure) return { message };
  const { error, retry } = failure;
  const { body, failures, ageMs } = message;
  const pauseMs = Math.round(Math.min(failure.pauseMs ?? 0, DAY));
  const isWorthIt = retry === 'later' || (retry === 'briefly' && failures < BRIEF_RETRIES);
  // Doubles from a second, with jitter so that retries do not arrive together.
  const backoffMs =
    Math.min(2 ** failures * SECOND, LONGEST_BACKOFF_MS) * (0.75 + Math.random() / 2);
  const retries = isWorthIt && body.type !== 'test' && ageMs < GIVE_UP_MS;
  const retryInMs = retries ? Math.max(Math.round(backoffMs), pauseMs) : undefined;
  return { message, error, retryInMs, pauseMs, isGone: retry === 'gone' };
}
