import type { News } from '#domain';
import { byUrgency, details, headline, isEnding } from '#routing';
import type { Message } from '#storage';

/** A message, ready for a channel to put into its own form. */
export interface Letter extends Message {
  body: News;
  publicUrl: string;
  /** Where to acknowledge its alerts, if the reader may and any needs it. */
  answerUrl: string | undefined;
  /** Its page in the dashboard, unless the reader cannot sign in. */
  pageUrl: string | undefined;
}

export function linksOf({ answerUrl, pageUrl }: Letter): { label: string; url: string }[] {
  return [
    ...(answerUrl ? [{ label: 'Acknowledge', url: answerUrl }] : []),
    ...(pageUrl ? [{ label: 'Open in Stillwell', url: pageUrl }] : []),
  ];
}

/** One JSON request. */
export interface Post {
  url: string;
  body: string;
  headers?: Record<string, string>;
  /** The service takes one request at this URL in this time. */
  gapMs?: number;
}

/** Cuts text so that `size` of it, such as its bytes once escaped, is at most `limit`. */
export function clip(text: string, limit: number, size = (part: string) => part.length): string {
  if (size(text) <= limit) return text;
  let length = Math.min(text.length, limit);
  const cut = () => `${text.slice(0, length).replace(/[\uD800-\uDBFF]$/, '')}…`;
  while (length > 0 && size(cut()) > limit) length = Math.floor(length * 0.95);
  return cut();
}

/** Lines for a small screen: one alert's details, or else the headlines of the most urgent. */
export function briefly({ body: { notices, firing }, timezone }: Letter, most: number): string[] {
  const untold = firing - notices.filter((notice) => !isEnding(notice)).length;
  const earlier =
    untold > 0
      ? [`${untold} more of this rule's alerts ${untold === 1 ? 'is' : 'are'} firing`]
      : [];
  if (notices.length === 1) return [...details(notices[0], timezone ?? undefined), ...earlier];
  const rest = notices.length > most ? [`and ${notices.length - most} more`] : [];
  return [...byUrgency(notices).slice(0, most).map(headline), ...rest, ...earlier];
}
