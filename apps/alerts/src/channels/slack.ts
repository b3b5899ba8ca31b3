// https://api.slack.com/messaging/webhooks
import { type ChannelOf, SECOND } from '#domain';
import { title } from '#routing';
import { type Letter, type Post, briefly, clip, linksOf } from './letter.js';

const HEADER_LENGTH = 150;
const SECTION_LENGTH = 3000;

/** Unescaped, a tag such as `<!channel>` would ring everyone. */
const escape = (text: string) =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
const fit = (text: string, limit: number) =>
  escape(clip(text, limit, (part) => escape(part).length));
const plain = (text: string, limit: number) => ({
  type: 'plain_text',
  text: fit(text, limit),
  emoji: false,
});

export function slack({ url }: ChannelOf<'slack'>, letter: Letter): Post[] {
  const { body } = letter;
  const heading = title(body);
  const lines = [
    ...(escape(heading).length > HEADER_LENGTH ? [heading] : []),
    ...briefly(letter, 20),
  ];
  const blocks = [
    { type: 'header', text: plain(heading, HEADER_LENGTH) },
    lines.length > 0 && { type: 'section', text: plain(lines.join('\n'), SECTION_LENGTH) },
    ...linksOf(letter).map(({ label, url }) => ({
      type: 'section',
      text: { type: 'mrkdwn', text: `<${url}|${label}>` },
    })),
  ].filter(Boolean);
  const message = {
    text: fit(heading, SECTION_LENGTH),
    mrkdwn: false,
    unfurl_links: false,
    blocks,
  };
  return [{ url, body: JSON.stringify(message), gapMs: SECOND }];
}
