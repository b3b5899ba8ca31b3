import { HttpException, HttpStatus, Injectable } from '@nestjs/common';
import { CONNECTOR_LIMITS, InputError, MINUTE, SECOND, quote, seriesKey } from '#domain';
import { Arrivals, type FaroReport, ParsedWrite, STANDARD_BROWSER_METRICS } from '#formats';
import { Database, type WebApp, admitBrowserMetrics } from '#storage';
import { Ingest } from '../readings/ingest.js';
import { ConnectorReports } from './connectors/reports.js';

const { browserMetrics, browserReadingsPerMinute, browserReadingsPerReport } = CONNECTOR_LIMITS;

export class TooManyReports extends HttpException {
  constructor(readonly retryAfterSeconds: number) {
    super(
      `An app may report ${browserReadingsPerMinute} readings a minute`,
      HttpStatus.TOO_MANY_REQUESTS,
    );
  }
}

/**
 * Stores what browsers report. Anyone can read a page's key, so an app gets only `browser_…`
 * metrics under its own tag, a limited number of them, at a limited rate and at our time.
 */
@Injectable()
export class Browsers {
  private readonly arrivals = new Arrivals();
  /** For each app, what it has used this minute, and the metrics that we know it to have. */
  private readonly apps = new Map<string, { used: number; metrics: Set<string> }>();
  private minuteEndsAt = 0;

  constructor(
    private readonly db: Database,
    private readonly ingest: Ingest,
    private readonly reports: ConnectorReports,
  ) {}

  async store({ id, name }: WebApp, { readings }: FaroReport): Promise<void> {
    if (readings.length > browserReadingsPerReport)
      throw new InputError(`A report may hold ${browserReadingsPerReport} readings`, 'too-large');
    if (readings.length === 0) return;
    const tags = { app: name };
    const named = readings.map(({ metric, v }) => ({ series: seriesKey(metric, tags), v }));
    const app = this.charge(name, readings.length);
    const isAdmitted = (metric: string) =>
      STANDARD_BROWSER_METRICS.has(metric) || app.metrics.has(metric);
    const wanted = [...new Set(readings.map(({ metric }) => metric))].filter(
      (metric) => !isAdmitted(metric),
    );
    if (wanted.length > 0) app.metrics = new Set(await admitBrowserMetrics(this.db, name, wanted));

    const parsed = new ParsedWrite(readings.length);
    named.forEach(({ series, v }, i) => {
      if (isAdmitted(series.metric))
        parsed.batch.add(
          parsed.addSeries(series, i + 1),
          this.arrivals.timeFor(series.key, Date.now()),
          v,
        );
      else
        parsed.refuse(
          i + 1,
          `Left out ${quote(series.metric)}: an app may have ${browserMetrics} metrics of its own`,
        );
    });
    const { stored } = await this.ingest.store(parsed);
    if (id !== undefined)
      this.reports.add(id, {
        [stored > 0 ? 'stored' : 'skipped']: 1,
        error: parsed.errors[0]?.cause,
      });
  }

  private charge(name: string, readings: number) {
    const now = Date.now();
    if (now >= this.minuteEndsAt) {
      this.apps.clear();
      this.minuteEndsAt = now + MINUTE;
    }
    if (!this.apps.has(name)) this.apps.set(name, { used: 0, metrics: new Set() });
    const app = this.apps.get(name)!;
    if (app.used + readings > browserReadingsPerMinute)
      throw new TooManyReports(Math.ceil((this.minuteEndsAt - now) / SECOND));
    app.used += readings;
    return app;
  }
}
