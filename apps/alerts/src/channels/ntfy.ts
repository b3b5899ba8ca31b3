// https://docs.ntfy.sh/publish/#publish-as-json
import type { ChannelOf } from '#domain';
import { byUrgency, isEnding, title } from '#routing';
import { type Letter, type Post, briefly, clip, linksOf } from './letter.js';

/** ntfy turns a longer message into an attachment, which a phone does not show. */
const MOST_BYTES = 4096;
const PRIORITIES = { critical: 5, warning: 4, info: 3 };

const jsonBytes = (value: unknown) => Buffer.byteLength(JSON.stringify(value));

export function ntfy({ url, token }: ChannelOf<'ntfy'>, letter: Letter): Post[] {
  const { body } = letter;
  const [worst] = byUrgency(body.notices);
  // JSON goes to the root, and names the topic itself.
  const topicAt = url.lastIndexOf('/') + 1;
  const fields = {
    topic: url.slice(topicAt),
    title: clip(title(body), 250),
    priority: isEnding(worst) ? 3 : PRIORITIES[worst.alert.severity],
    tags: [isEnding(worst) ? 'white_check_mark' : 'warning'],
    actions: linksOf(letter).map((link) => ({ action: 'view', ...link })),
  };
  const text = briefly(letter, 15).join('\n') || fields.title;
  const message = clip(text, MOST_BYTES, (part) => jsonBytes({ ...fields, message: part }));
  return [
    {
      url: url.slice(0, topicAt),
      body: JSON.stringify({ ...fields, message }),
      headers: token ? { authorization: `Bearer ${token}` } : {},
    },
  ];
}
