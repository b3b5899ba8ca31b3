import { Injectable } from '@nestjs/common';
import { type SendMailOptions, type Transporter, createTransport } from 'nodemailer';
import { type Alert, type ChannelOf, MINUTE, type News, SECOND, messageOf } from '#domain';
import { Config, Logger, signedUrl } from '#platform';
import { byUrgency } from '#routing';
import { Database, type Message, readingsOfAlert } from '#storage';
import { type Chart, drawChart } from '../channels/chart.js';
import { invitationMail, newsMail } from '../channels/email.js';
import { letterOf } from './letters.js';
import type { Failure } from './retries.js';

const TIMEOUT_MS = 20 * SECOND;
const CHART_READINGS = 200;

@Injectable()
export class Mailer {
  private readonly transport: Transporter | undefined;
  /** One alert may go to a whole town. */
  private readonly charts = new Map<string, Promise<Chart | undefined>>();

  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly log: Logger,
  ) {
    if (!config.env.STILLWELL_SMTP_URL) return;
    // nodemailer takes its options from the query. The operator's own come last, and so win.
    const url = new URL(config.env.STILLWELL_SMTP_URL);
    const timeouts = ['connectionTimeout', 'greetingTimeout', 'socketTimeout'].map(
      (name) => [name, String(TIMEOUT_MS)] as const,
    );
    url.search = new URLSearchParams(
      Object.fromEntries([...timeouts, ...url.searchParams]),
    ).toString();
    this.transport = createTransport(url.href);
  }

  async send({ to }: ChannelOf<'email'>, message: Message): Promise<Failure | undefined> {
    if (!this.transport) return { error: 'STILLWELL_SMTP_URL is not set', retry: 'later' };
    const { id, body, linkKey, messageId } = message;
    const mail: SendMailOptions =
      body.type === 'invitation'
        ? invitationMail(body, signedUrl(this.config.publicUrl, 'confirm', id, linkKey))
        : await this.compose(message, body);
    try {
      await this.transport.sendMail({
        ...mail,
        from: this.config.env.STILLWELL_SMTP_FROM,
        to: { name: '', address: to },
        messageId: `<${messageId}@stillwell>`,
        headers: { 'Auto-Submitted': 'auto-generated', ...(mail.headers as object) },
      });
      return undefined;
    } catch (error) {
      // Only a refused address is final. A wrong password can be put right, and the mail then goes.
      const { command, responseCode = 0 } = error as { command?: string; responseCode?: number };
      const retry = command === 'RCPT TO' ? 'never' : command === 'DATA' ? 'briefly' : 'later';
      return { error: messageOf(error), retry: responseCode >= 550 ? retry : 'later' };
    }
  }

  private async compose(message: Message, body: News): Promise<SendMailOptions> {
    const { publicUrl } = this.config;
    const chart = await this.chartOf(byUrgency(body.notices)[0].alert);
    const unsubscribeUrl = message.isResident
      ? signedUrl(publicUrl, 'unsubscribe', message.subscriptionId, message.linkKey)
      : undefined;
    return {
      ...newsMail(letterOf(message, body, publicUrl), chart, unsubscribeUrl),
      attachments: chart && [{ cid: 'chart', filename: 'chart.png', content: chart.png }],
      // RFC 8058. Folding must not break the URL, so the header goes as it is.
      headers: unsubscribeUrl
        ? {
            'List-Unsubscribe': { prepared: true, value: `<${unsubscribeUrl}>` },
            'List-Unsubscribe-Post': 'List-Unsubscribe=One-Click',
          }
        : {},
    };
  }

  private chartOf(alert: Alert): Promise<Chart | undefined> {
    const key = `${alert.id} ${alert.state}`;
    if (!this.charts.has(key)) {
      // The mail matters more than its picture.
      this.charts.set(
        key,
        this.draw(alert).catch((error: unknown) => {
          this.log.failed('Drawing a chart', error);
          return undefined;
        }),
      );
      setTimeout(() => this.charts.delete(key), MINUTE).unref();
    }
    return this.charts.get(key)!;
  }

  private async draw({ id, startedAt, endedAt, approaching }: Alert): Promise<Chart | undefined> {
    // Nothing has happened yet where a warning is for.
    if (approaching) return undefined;
    const end = Math.max(endedAt ?? Date.now(), startedAt);
    const readings = await readingsOfAlert(this.db, id, {
      from: end,
      to: end + 1,
      history: CHART_READINGS,
    });
    return drawChart(readings, { from: startedAt, to: end });
  }
}
