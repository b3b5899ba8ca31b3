// https://www.standardwebhooks.com
import { createHmac } from 'node:crypto';
import { unescape } from 'node:querystring';
import { Injectable } from '@nestjs/common';
import { Agent, request } from 'undici';
import { type Channel, InputError, SECOND } from '#domain';
import { Config, WebhookPolicy } from '#platform';
import type { Message } from '#storage';
import { alertmanagerBody } from './alertmanager-body.js';
import type { Failure, Sender } from './channel.js';

const TIMEOUT_MS = 15 * SECOND;

function signedHeaders(id: string, secret: string, body: string): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / SECOND));
  const key = Buffer.from(secret.slice('whsec_'.length), 'base64');
  const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
  return {
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': `v1,${signature}`,
  };
}

/** The header is either seconds or a date. */
function retryAfterMs(header: unknown): number | undefined {
  if (typeof header !== 'string') return undefined;
  return (
    (/^\d+$/.test(header) ? Number(header) * SECOND : Date.parse(header) - Date.now()) || undefined
  );
}

@Injectable()
export class WebhookChannel implements Sender {
  private readonly dispatcher: Agent;

  constructor(
    private readonly policy: WebhookPolicy,
    private readonly config: Config,
  ) {
    this.dispatcher = new Agent({ connect: { lookup: policy.lookup } });
  }

  async send(
    channel: Channel & { type: 'webhook' },
    { messageId, subscriptionId, alert, secret }: Message,
  ): Promise<Failure | undefined> {
    const url = new URL(channel.url);
    const body = JSON.stringify(alertmanagerBody(alert, subscriptionId, this.config.publicUrl));
    const credentials = Buffer.from(unescape(`${url.username}:${url.password}`)).toString('base64');
    const headers = {
      'content-type': 'application/json',
      'user-agent': 'Stillwell',
      ...((url.username || url.password) && { authorization: `Basic ${credentials}` }),
      ...signedHeaders(messageId, secret, body),
    };
    try {
      this.policy.checkUrl(url);
      // undici follows no redirect, so an answer cannot lead us past the policy.
      const answer = await request(url, {
        method: 'POST',
        headers,
        body,
        dispatcher: this.dispatcher,
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      void answer.body.dump().catch(() => {});
      if (answer.statusCode >= 200 && answer.statusCode < 300) return undefined;
      return {
        error: `The receiver answered ${answer.statusCode}`,
        retry: answer.statusCode === 410 ? 'gone' : 'later',
        notBeforeMs: retryAfterMs(answer.headers['retry-after']),
      };
    } catch (error) {
      if (error instanceof InputError) return { error: error.message, retry: 'never' };
      throw error;
    }
  }
}
