import { CADENCE_MS, Demo, HISTORY_STEPS, LIMIT_NTU, LIVE_STEPS, STATIONS } from '#demo';
import type { Alert, BacktestSummary, RankRow } from '#domain';
import { formatDuration } from '#domain/light';
import { Client } from './client.js';
import type { CommonOptions } from './options.js';
import { show, table } from './output.js';
import { comparison, rankTable, runToEnd } from './run-report.js';

const clock = ({ startedAt }: Alert) => new Date(startedAt).toISOString().slice(11, 16);
const outcomeOf = ({ verdict }: Alert) =>
  verdict === 'event' ? 'SENT' : verdict === 'sensor-fault' ? 'SENSOR FAULT' : 'held';

/** Says each alert's verdict, once. */
function announcer(say: (line: string) => void) {
  const decided = new Set<number>();
  return (alerts: Alert[]) => {
    for (const alert of alerts.filter(({ id, verdict }) => verdict && !decided.has(id))) {
      decided.add(alert.id);
      say(
        `${clock(alert)}  ${outcomeOf(alert).padEnd(12)}  ${alert.tags.station}, ${alert.value} NTU`,
      );
      // After what confirmed an alert come only the doubts that this overruled.
      for (const reason of alert.verified ? alert.reasons.slice(0, 1) : alert.reasons)
        say(`${' '.repeat(21)}${reason}`);
    }
  };
}

export async function demo(options: CommonOptions & { notify?: boolean }): Promise<void> {
  const client = new Client(options);
  const say = options.json ? () => {} : console.log;
  const river = new Demo(client);
  const audience = options.notify ? [] : await river.audience();
  if (audience.length > 0) {
    throw new Error(
      `subscription ${audience.map(({ id }) => id).join(', ')} would get the demo's made-up alerts. Add --notify to go ahead.`,
    );
  }
  await river.prepare();
  say(
    `A river flows past three stations: ${STATIONS.join(', ')}. The rule: turbidity above ${LIMIT_NTU} NTU.`,
  );
  say(
    `Streaming ${formatDuration(LIVE_STEPS * CADENCE_MS)} of readings (times in UTC), after ${formatDuration(HISTORY_STEPS * CADENCE_MS)} of calm.\n`,
  );
  const announce = announcer(say);
  const streamed = await river.stream(async () => announce(await river.alerts()));
  announce(streamed);
  const alerts = streamed.map((alert) => ({ ...alert, truth: river.truthOf(alert) }));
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
      `It all stays, to be seen in the dashboard. Or try: stillwell alerts, and stillwell rank --tag site=${river.site}`,
    ]
      .join('\n\n')
      .slice(1),
  );
}
