// Drives the product through its public API, as an agent and an operator would.
import type { Alert, Link, Rule, Status, Subscription } from '#domain';
import { matches, selects } from '#domain/light';
import {
  CADENCE_MS,
  HISTORY_STEPS,
  INCIDENTS,
  LIMIT_NTU,
  LIVE_STEPS,
  METRICS,
  STATIONS,
  TRAVEL_STEPS,
  readingsAt,
} from './river.js';

const RULE_NAME = 'Demo: turbid water';
const STEP_PAUSE_MS = 60;
const CATCH_UP_TRIES = 150;

const SITE_PATTERN = /^demo-[0-9a-f]{6}$/;

type Query = Record<string, string | number>;

/** A path without a leading slash is under /api/v1. */
export interface DemoClient {
  get<Answer>(path: string, query?: Query): Promise<Answer>;
  post<Answer>(path: string, body?: unknown, query?: Query): Promise<Answer>;
  delete(path: string): Promise<void>;
}

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

export class Demo {
  /** A new site each time, so that every demo starts from calm water. */
  readonly site = `demo-${Math.random().toString(16).slice(2, 8)}`;
  readonly start = (Math.floor(Date.now() / CADENCE_MS) - LIVE_STEPS) * CADENCE_MS;
  readonly rule = {
    name: RULE_NAME,
    select: { metric: 'turbidity', tags: { site: this.site } },
    when: { above: LIMIT_NTU },
    preset: 'river',
  };
  private ruleId = 0;

  constructor(private readonly client: DemoClient) {}

  /** The subscriptions that would get the made-up alerts. */
  async audience(): Promise<Subscription[]> {
    const { subscriptions } = await this.client.get<{ subscriptions: Subscription[] }>(
      'subscriptions',
      { limit: 10_000 },
    );
    const series = STATIONS.map((station) => ({
      metric: 'turbidity',
      tags: { site: this.site, station },
    }));
    return subscriptions.filter(
      ({ match, standby }) =>
        !standby &&
        !match.sources &&
        !match.near &&
        matches(match.rule, RULE_NAME) &&
        series.some((one) => selects(match, one)),
    );
  }

  async prepare(): Promise<void> {
    const { client, site } = this;
    await this.removeEarlier();
    const rows = STATIONS.flatMap((station) =>
      Array.from({ length: HISTORY_STEPS }, (_, i) => {
        const step = i - HISTORY_STEPS;
        return [
          new Date(this.timeOf(step)).toISOString(),
          station,
          ...Object.values(readingsAt(station, step)),
        ].join();
      }),
    );
    await client.post('imports', [['time', 'station', ...METRICS].join(), ...rows].join('\n'), {
      tag: `site=${site}`,
    });
    for (const [i, station] of STATIONS.slice(1).entries()) {
      const link = {
        upstream: { site, station: STATIONS[i] },
        downstream: { site, station },
        travelTime: `${(TRAVEL_STEPS * CADENCE_MS) / 1000}s`,
      };
      await client.post('links', link);
    }
    this.ruleId = (await client.post<Rule>('rules', this.rule)).id;
  }

  /** Returns the alerts, oldest first. */
  async stream(onStep: (step: number) => unknown): Promise<Alert[]> {
    for (let step = 0; step < LIVE_STEPS; step++) {
      const lines = STATIONS.flatMap((station) =>
        Object.entries(readingsAt(station, step)).map(
          ([metric, value]) =>
            `${metric},site=${this.site},station=${station} value=${value} ${this.timeOf(step)}`,
        ),
      );
      await this.client.post('/write', lines.join('\n'), { precision: 'ms' });
      await sleep(STEP_PAUSE_MS);
      await onStep(step);
    }
    for (
      let i = 0;
      i < CATCH_UP_TRIES && (await this.client.get<Status>('status')).unevaluatedReadings > 0;
      i++
    )
      await sleep(100);
    // Otherwise their going quiet would be reported.
    for (const station of STATIONS)
      await this.client.post('sources/retire', { tags: { site: this.site, station } });
    return this.alerts();
  }

  /** Oldest first. */
  async alerts(): Promise<Alert[]> {
    const { alerts } = await this.client.get<{ alerts: Alert[] }>('alerts', {
      ruleId: this.ruleId,
    });
    return alerts.reverse();
  }

  /** A demo's rule and links stay to be looked at, until the next demo. */
  private async removeEarlier(): Promise<void> {
    const { client } = this;
    const isDemo = (site: unknown) => typeof site === 'string' && SITE_PATTERN.test(site);
    for (const { id, name, select } of (await client.get<{ rules: Rule[] }>('rules')).rules)
      if (name === RULE_NAME && isDemo(select.tags?.site)) await client.delete(`rules/${id}`);
    for (const { id, upstream } of (await client.get<{ links: Link[] }>('links')).links)
      if (isDemo(upstream.site)) await client.delete(`links/${id}`);
  }

  /** What the generator really did there. The engine never sees this. */
  truthOf({ tags, startedAt }: Alert): string {
    const step = (startedAt - this.start) / CADENCE_MS;
    return (
      INCIDENTS.find(
        (one) => one.station === tags.station && step >= one.step && step < one.step + one.steps,
      )?.kind ?? 'nothing'
    );
  }

  private timeOf(step: number): number {
    return this.start + step * CADENCE_MS;
  }
}
