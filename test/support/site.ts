import { Webhook } from 'standardwebhooks';
import { type Alert, HOUR, MINUTE } from '#domain';
import { type Api, until } from './api.js';
import { type Answer, startReceiver } from './receivers.js';

export const CADENCE_MS = 15 * MINUTE;
const CALM_READINGS = 200;

/** Clear water, with enough noise not to look frozen. */
export const calm = (count: number) =>
  Array.from({ length: count }, (_, i) => Number((5 + 0.4 * Math.sin(i * i)).toFixed(2)));

/** From calm to above 25, in steps small enough to be believed. */
export const RISE = [8, 12, 16, 20, 24, 28, 32, 35, 37];

/** A test's own turbidity stations, rules and subscribers, kept apart from others' by a `site` tag. */
export class Site {
  /** The time of the first live reading. Episodes over a day old are not sent. */
  readonly start = Math.floor((Date.now() - 20 * HOUR) / CADENCE_MS) * CADENCE_MS;
  private readonly steps = new Map<string, number>();
  private readonly closers: (() => void)[] = [];

  constructor(
    private readonly api: Api,
    readonly name: string,
  ) {}

  rule(fields: object = {}) {
    return {
      name: this.name,
      select: { metric: 'turbidity', tags: { site: this.name } },
      when: { above: 25 },
      ...fields,
    };
  }

  addRule(fields?: object) {
    return this.api.post('rules', this.rule(fields));
  }

  /** A webhook subscriber with a receiver of its own. `token` makes it someone's. */
  async subscribe(
    match: object = {},
    {
      answer,
      token,
      ...settings
    }: { answer?: Answer; token?: string; [name: string]: unknown } = {},
  ) {
    const { url, requests, close } = await startReceiver(answer);
    this.closers.push(close);
    const body = {
      match: { tags: { site: this.name }, ...match },
      channel: { type: 'webhook', url },
      groupWait: '1s',
      ...settings,
    };
    const created = await this.api.send('POST', 'subscriptions', { body, token });
    if (created.status !== 201) throw new Error(created.body.detail);
    const { id, secret } = created.body;
    // Reading a message checks its signature.
    const bodies = () =>
      requests.map(({ raw, headers }) => new Webhook(secret).verify(raw, headers) as never);
    /** A line for each alert. */
    const heard = (): string[] =>
      bodies().flatMap(({ alerts }) =>
        alerts.map(({ status, labels }) => `${status} ${labels.verdict} ${labels.station}`),
      );
    /** A line for each message. */
    const messages = (): string[] =>
      bodies().map(({ alerts }) =>
        alerts
          .map(({ annotations, labels }) => `${annotations.notice} ${labels.station}`)
          .sort()
          .join(', '),
      );
    const awaitMessages = (count: number) =>
      until(`message ${count} to ${this.name}`, () => requests.length >= count);
    return { id, requests, bodies, heard, messages, awaitMessages };
  }

  /** Imports readings that end just before the first live one. */
  async importHistory(values = calm(CALM_READINGS), station = 'mill'): Promise<void> {
    const rows = values.map(
      (value, i) => `${new Date(this.timeOf(i - values.length)).toISOString()},${value}`,
    );
    await this.api.post(
      `imports?tag=site=${this.name}&tag=station=${station}`,
      ['time,turbidity', ...rows].join('\n'),
    );
  }

  /** The station's next readings, each in a request of its own. */
  async report(values: number[], station = 'mill'): Promise<void> {
    for (const value of values) await this.upload([value], station);
  }

  /** The station's next readings, in one request. */
  async upload(values: number[], station = 'mill'): Promise<void> {
    const first = this.steps.get(station) ?? 0;
    this.steps.set(station, first + values.length);
    const lines = values.map(
      (value, i) =>
        `turbidity,site=${this.name},station=${station} value=${value} ${this.timeOf(first + i)}`,
    );
    await this.api.post('/write?precision=ms', lines.join('\n'));
  }

  timeOf(step: number): number {
    return this.start + step * CADENCE_MS;
  }

  /** Oldest first. */
  async alerts(): Promise<Alert[]> {
    const { alerts } = (await this.api.get('alerts')) as { alerts: Alert[] };
    return alerts.filter(({ tags }) => tags.site === this.name).reverse();
  }

  /** The site's `nth` alert, once there is one. */
  alert(nth = 1): Promise<Alert> {
    return until(`alert ${nth} of ${this.name}`, async () => (await this.alerts())[nth - 1]);
  }

  /** One reading of each station, at the present time. */
  async now(value: number, ...stations: string[]): Promise<void> {
    const lines = stations.map(
      (station) => `turbidity,site=${this.name},station=${station} value=${value}`,
    );
    await this.api.post('/write', lines.join('\n'));
  }

  close(): void {
    for (const close of this.closers) close();
  }
}
