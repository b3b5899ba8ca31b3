import type { ServerResponse } from 'node:http';
import { Webhook } from 'standardwebhooks';
import { type Alert, HOUR, MINUTE } from '#domain';
import type { Api } from './api.js';
import { startReceiver } from './receivers.js';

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

  /** A webhook subscriber with a receiver of its own. */
  async subscribe(match: object = {}, answer?: (response: ServerResponse, nth: number) => unknown) {
    const { url, requests, close } = await startReceiver(answer);
    this.closers.push(close);
    const { id, secret } = await this.api.post('subscriptions', {
      match: { tags: { site: this.name }, ...match },
      channel: { type: 'webhook', url },
    });
    // Reading a message checks its signature.
    const bodies = () =>
      requests.map(({ raw, headers }) => new Webhook(secret).verify(raw, headers) as never);
    const heard = (): string[] =>
      bodies().map(({ status, commonLabels: { station, verdict } }) =>
        [status, verdict, station].join(' '),
      );
    return { id, requests, bodies, heard };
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

  close(): void {
    for (const close of this.closers) close();
  }
}
