// https://www.standardwebhooks.com
import { createHmac } from 'node:crypto';
import { type ChannelOf, SECOND } from '#domain';
import { alertmanagerBody } from '#routing';
import type { Letter, Post } from './letter.js';

export function webhook({ url }: ChannelOf<'webhook'>, letter: Letter): Post[] {
  const { messageId, secret } = letter;
  const body = JSON.stringify(alertmanagerBody(letter.body, letter));
  const timestamp = String(Math.floor(Date.now() / SECOND));
  const key = Buffer.from(secret.slice('whsec_'.length), 'base64');
  const signature = createHmac('sha256', key)
    .update(`${messageId}.${timestamp}.${body}`)
    .digest('base64');
  const headers = {
    'webhook-id': messageId,
    'webhook-timestamp': timestamp,
    'webhook-signature': `v1,${signature}`,
  };
  return [{ url, body, headers }];
}
