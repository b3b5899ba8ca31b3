// Drives the product through its public API, as an agent and an operator would.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Alert,
  type BacktestSummary,
  type Link,
  type RankRow,
  type Rule,
  type Status,
  type Subscription,
  formatDuration,
  matches,
  selects,
} from '#domain';
import { Client } from '../client.js';
import type { CommonOptions } from '../options.js';
import { show, table } from '../output.js';
import { comparison, rankTable, runToEnd } from '../run-report.js';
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

class Demo {
  /** A new site each time, so that every demo starts from calm water. */
  readonly site = `demo-${randomBytes(3).toString('hex')}`;
  readonly start = (Math.floor(Date.now() / CADENCE_MS) - LIVE_STEPS) * CADENCE_MS;
  readonly rule = {
    name: RULE_NAME,
    select: { metric: 'turbidity', tags: { site: this.site } },
    when: { above: LIMIT_NTU },
    preset: 'river',
  };
  private readonly decided = new Set<number>();
  /** What to delete afterwards. */
  private readonly created: string[] = [];
  private ruleId = 0;

  constructor(
    private readonly client: Client,
    private readonly say: (line: string) => void,
  ) {}

  async refuseToPagePeople(): Promise<void> {
    const { subscriptions } = await this.client.get<{ subscriptions: Subscription[] }>(
      'subscriptions',
      { limit: 10_000 },
    );
    const series = STATIONS.map((station) => ({
      metric: 'turbidity',
      tags: { site: this.site, station },
    }));
    const reached = subscriptions.filter(
      ({ match, standby }) =>
        !standby &&
        !match.sources &&
        !match.near &&
        matches(match.rule, RULE_NAME) &&
        series.some((one) => selects(match, one)),
    );
    if (reached.length > 0) {
      throw new Error(
        `subscription ${reached.map(({ id }) => id).join(', ')} would get the demo's made-up alerts. Add --notify to go ahead.`,
      );
    }
  }

  async prepare(): Promise<void> {
    const { client, site } = this;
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
      this.created.push(`links/${(await client.post<Link>('links', link)).id}`);
    }
    this.ruleId = (await client.post<Rule>('rules', this.rule)).id;
    this.created.push(`rules/${this.ruleId}`);
  }

  /** Returns the alerts, oldest first. */
  async stream(): Promise<Alert[]> {
    for (let step = 0; step < LIVE_STEPS; step++) {
      const lines = STATIONS.flatMap((station) =>
        Object.entries(readingsAt(station, step)).map(
          ([metric, value]) =>
            `${metric},site=${this.site},station=${station} value=${value} ${this.timeOf(step)}`,
        ),
      );
      await this.client.post('/write', lines.join('\n'), { precision: 'ms' });
      await sleep(STEP_PAUSE_MS);
      await this.announce();
    }
    for (
      let i = 0;
      i < CATCH_UP_TRIES && (await this.client.get<Status>('status')).unevaluatedReadings > 0;
      i++
    )
      await sleep(100);
    return this.announce();
  }

  async cleanUp(): Promise<void> {
    for (const path of this.created.splice(0)) await this.client.delete(path);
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

  private async announce(): Promise<Alert[]> {
    const alerts = (
      await this.client.get<{ alerts: Alert[] }>('alerts', { ruleId: this.ruleId })
    ).alerts.reverse();
    for (const alert of alerts.filter(({ id, verdict }) => verdict && !this.decided.has(id))) {
      this.decided.add(alert.id);
      this.say(
        `${clock(alert)}  ${outcomeOf(alert).padEnd(12)}  ${alert.tags.station}, ${alert.value} NTU`,
      );
      // After what confirmed an alert come only the doubts that this overruled.
      for (const reason of alert.verified ? alert.reasons.slice(0, 1) : alert.reasons)
        this.say(`${' '.repeat(21)}${reason}`);
    }
    return alerts;
  }
}

const clock = ({ startedAt }: Alert) => new Date(startedAt).toISOString().slice(11, 16);
const outcomeOf = ({ verdict }: Alert) =>
  verdict === 'event' ? 'SENT' : verdict === 'sensor-fault' ? 'SENSOR FAULT' : 'held';

export async function demo(options: CommonOptions & { notify?: boolean }): Promise<void> {
  const client = new Client(options);
  const say = options.json ? () => {} : console.log;
  const river = new Demo(client, say);
  if (!options.notify) await river.refuseToPagePeople();
  process.once('SIGINT', () => void river.cleanUp().finally(() => process.exit(130)));
  try {
    await river.prepare();
    say(
      `A river flows past three stations: ${STATIONS.join(', ')}. The rule: turbidity above ${LIMIT_NTU} NTU.`,
    );
    say(
      `Streaming ${formatDuration(LIVE_STEPS * CADENCE_MS)} of readings (times in UTC), after ${formatDuration(HISTORY_STEPS * CADENCE_MS)} of calm.\n`,
    );
    const alerts = (await river.stream()).map((alert) => ({
      ...alert,
      truth: river.truthOf(alert),
    }));
    const backtest = await runToEnd(client, {
      kind: 'backtest',
      rule: river.rule,
      from: river.start,
    });
    const ranking = await runToEnd(client, { kind: 'rank', select: river.rule.select, top: 5 });
    const result = {
      site: river.site,
      alerts,
      comparison: backtest.summary as BacktestSummary,
      outliers: await client.get<RankRow[]>(`runs/${ranking.id}/rows`),
    };
    show(options, result, () =>
      [
        '',
        table(
          ['time', 'station', 'what really happened', 'Stillwell'],
          alerts.map((alert) => [clock(alert), alert.tags.station, alert.truth, outcomeOf(alert)]),
        ),
        comparison(result.comparison),
        `The top outliers:\n${rankTable(result.outliers)}`,
        `The readings and alerts stay. Try: stillwell alerts, or stillwell rank --tag site=${river.site}`,
      ]
        .join('\n\n')
        .slice(1),
    );
  } finally {
    await river.cleanUp();
  }
}
