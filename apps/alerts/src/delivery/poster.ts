import { unescape } from 'node:querystring';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Agent, request } from 'undici';
import { type Channel, type ChannelOf, InputError, type News, SECOND } from '#domain';
import { Config, WebhookPolicy } from '#platform';
import type { Message } from '#storage';
import type { Letter, Post } from '../channels/letter.js';
import { ntfy } from '../channels/ntfy.js';
import { pagerduty } from '../channels/pagerduty.js';
import { slack } from '../channels/slack.js';
import { webhook } from '../channels/webhook.js';
import { letterOf } from './letters.js';
import type { Failure } from './retries.js';

type WebType = Exclude<Channel['type'], 'email' | 'stream'>;
type Form<Type extends WebType> = (channel: ChannelOf<Type>, letter: Letter) => Post[];

const FORMS: { [Type in WebType]: Form<Type> } = { webhook, ntfy, slack, pagerduty };

const TIMEOUT_MS = 15 * SECOND;
/** For a 429 that names no time. ntfy then takes one request in this long. */
const THROTTLED_MS = 5 * SECOND;
const RETRIES: Record<number, Failure['retry'] | undefined> = {
  400: 'briefly',
  410: 'gone',
  413: 'briefly',
  415: 'briefly',
  422: 'briefly',
};

/** The header is either seconds or a date. */
function retryAfterMs(header: unknown): number | undefined {
  if (typeof header !== 'string') return undefined;
  const waitMs = /^\d+$/.test(header) ? Number(header) * SECOND : Date.parse(header) - Date.now();
  return Number.isNaN(waitMs) ? undefined : waitMs;
}

/** Sends to every channel that speaks HTTP. */
@Injectable()
export class Poster {
  private readonly dispatcher: Agent;
  /** For each URL that limits its rate, the end of the line of requests to it. */
  private readonly lines = new Map<string, Promise<unknown>>();

  constructor(
    private readonly policy: WebhookPolicy,
    private readonly config: Config,
  ) {
    this.dispatcher = new Agent({ connect: { lookup: policy.lookup } });
  }

  async send(message: Message): Promise<Failure | undefined> {
    const channel = message.channel as ChannelOf<WebType>;
    const letter = letterOf(message, message.body as News, this.config.publicUrl);
    for (const post of (FORMS[channel.type] as Form<WebType>)(channel, letter)) {
      const failure = await (post.gapMs ? this.postInTurn(post) : this.post(post));
      if (failure) return failure;
    }
    return undefined;
  }

  private postInTurn(post: Post): Promise<Failure | undefined> {
    const { lines } = this;
    const posted = (lines.get(post.url) ?? Promise.resolve()).then(() => this.post(post));
    const end: Promise<unknown> = Promise.allSettled([posted])
      .then(() => sleep(post.gapMs))
      .then(() => lines.get(post.url) === end && lines.delete(post.url));
    lines.set(post.url, end);
    return posted;
  }

  /** Errors never hold the URL or the answer's body, as either may hold a secret. */
  private async post(post: Post): Promise<Failure | undefined> {
    const url = new URL(post.url);
    const headers: Record<string, string> = {
      'content-type': 'application/json',
      'user-agent': 'Stillwell',
    };
    if (url.username || url.password)
      headers.authorization = `Basic ${Buffer.from(unescape(`${url.username}:${url.password}`)).toString('base64')}`;
    try {
      this.policy.checkUrl(url);
      // undici follows no redirect, so an answer cannot lead us past the policy.
      const {
        statusCode,
        headers: answer,
        body,
      } = await request(url, {
        method: 'POST',
        headers: { ...headers, ...post.headers },
        body: post.body,
        dispatcher: this.dispatcher,
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      void body.dump().catch(() => {});
      if (statusCode >= 200 && statusCode < 300) return undefined;
      return {
        error: `The receiver answered ${statusCode}`,
        retry: RETRIES[statusCode] ?? 'later',
        pauseMs: retryAfterMs(answer['retry-after']) ?? (statusCode === 429 ? THROTTLED_MS : 0),
      };
    } catch (error) {
      if (error instanceof InputError) return { error: error.message, retry: 'never' };
      if ((error as Error).name !== 'TimeoutError') throw error;
      return { error: `The receiver gave no answer in ${TIMEOUT_MS / SECOND} s`, retry: 'later' };
    }
  }
}
