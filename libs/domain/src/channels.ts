import { z } from 'zod';
import { isStorable } from './series.js';

const urlSchema = z
  .url({ protocol: /^https?$/, error: 'must be an http:// or https:// URL' })
  .max(2048)
  .refine(isStorable, 'must be valid text without NUL');
const keySchema = z.string().regex(/^[!-~]{1,512}$/, 'must be one word of ASCII');

export const emailSchema = z.email({ pattern: z.regexes.html5Email }).max(254);

export const channelSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('webhook'), url: urlSchema }),
  z.strictObject({ type: z.literal('email'), to: emailSchema }),
  z.strictObject({
    type: z.literal('ntfy'),
    url: urlSchema.regex(
      /^[^/]+\/\/[^?#]+\/[\w-]{1,64}$/,
      'must end in the topic, as https://ntfy.sh/my-topic does',
    ),
    token: keySchema.optional(),
  }),
  z.strictObject({ type: z.literal('slack'), url: urlSchema.describe('An incoming webhook') }),
  z.strictObject({
    type: z.literal('pagerduty'),
    routingKey: keySchema,
    url: urlSchema.default('https://events.pagerduty.com/v2/enqueue'),
  }),
  z.strictObject({ type: z.literal('stream') }),
]);
export type Channel = z.output<typeof channelSchema>;
export type ChannelOf<Type extends Channel['type']> = Extract<Channel, { type: Type }>;

export const shownChannelSchema = z
  .object({ type: z.string(), url: z.string().optional(), to: z.string().optional() })
  .describe('Without its secrets');
export type ShownChannel = z.output<typeof shownChannelSchema>;

/** Keeps only what is known to be no secret. A Slack or ntfy URL is itself the password. */
export function showChannel(channel: Channel): ShownChannel {
  const { type } = channel;
  if (!('url' in channel)) return channel;
  const { origin, pathname, search } = new URL(channel.url);
  const isPathSecret = type === 'slack' || type === 'ntfy';
  return { type, url: isPathSecret ? `${origin}/***` : origin + pathname + (search && '?***') };
}
