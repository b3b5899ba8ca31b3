import { Injectable } from '@nestjs/common';
import { type Transporter, createTransport } from 'nodemailer';
import { type Alert, type Channel, SECOND, formatSeries, messageOf } from '#domain';
import { Config } from '#platform';
import type { Message } from '#storage';
import { type Failure, type Sender, headline } from './channel.js';

const TIMEOUT_MS = 20 * SECOND;

function textOf(alert: Alert, publicUrl: string): string {
  const time = (t: number) =>
    new Date(t)
      .toISOString()
      .replace('T', ' ')
      .replace(/\.\d+Z/, ' UTC');
  return [
    headline(alert),
    '',
    ...alert.reasons.map((reason) => `- ${reason}`),
    '',
    `Rule: ${alert.rule} (${alert.severity})`,
    `Series: ${formatSeries(alert)}`,
    `Reading: ${alert.value}`,
    `Started: ${time(alert.startedAt)}`,
    ...(alert.endedAt === null ? [] : [`Ended: ${time(alert.endedAt)}`]),
    '',
    `Alert ${alert.id} from Stillwell at ${publicUrl}`,
  ].join('\n');
}

@Injectable()
export class EmailChannel implements Sender {
  private readonly transport: Transporter | undefined;

  constructor(private readonly config: Config) {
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

  async send(
    { to }: Channel & { type: 'email' },
    { messageId, alert }: Message,
  ): Promise<Failure | undefined> {
    if (!this.transport) return { error: 'STILLWELL_SMTP_URL is not set', retry: 'later' };
    try {
      await this.transport.sendMail({
        from: this.config.env.STILLWELL_SMTP_FROM,
        to: { name: '', address: to },
        subject: `[${alert.severity}] ${headline(alert)}`,
        text: textOf(alert, this.config.publicUrl),
        messageId: `<${messageId}@stillwell>`,
        headers: { 'Auto-Submitted': 'auto-generated' },
      });
      return undefined;
    } catch (error) {
      // Only a refused address is final. A wrong password can be put right, and the mail then goes.
      const { command, responseCode = 0 } = error as { command?: string; responseCode?: number };
      return {
        error: messageOf(error),
        retry: command === 'RCPT TO' && responseCode >= 550 ? 'never' : 'later',
      };
    }
  }
}
