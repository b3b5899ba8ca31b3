import { Injectable } from '@nestjs/common';
import { CONNECTOR_LIMITS, InputError, SECOND, quote, seriesKey } from '#domain';
import { Arrivals, type FaroReport, ParsedWrite, STANDARD_BROWSER_METRICS } from '#formats';
import { Database, type WebApp, admitBrowserMetrics } from '#storage';
import { Ingest } from '../readings/ingest.js';
import { ConnectorReports } from './connectors/reports.js';

const { browserMetrics, readingsPerReport } = CONNECTOR_LIMITS;

/**
 * Stores what browsers report. Anyone can read a page's key, so an app gets only `browser_…`
 * metrics under its own tag, a limited number of them, and only at the present time.
 */
@Injectable()
export class Browsers {
  private readonly arrivals = new Arrivals();

  constructor(
    private readonly db: Database,
    private readonly ingest: Ingest,
    private readonly reports: ConnectorReports,
  ) {}

  async store({ id, name }: WebApp, { readings }: FaroReport): Promise<void> {
    if (readings.length > readingsPerReport)
      throw new InputError(`A report may hold ${readingsPerReport} readings`, 'too-large');
    const named = readings.map(({ metric, v }) => ({
      series: seriesKey(metric, { app: name }),
      v,
    }));
    const own = [...new Set(readings.map(({ metric }) => metric))].filter(
      (metric) => !STANDARD_BROWSER_METRICS.has(metric),
    );
    const admitted = new Set([
      ...STANDARD_BROWSER_METRICS,
      ...(own.length > 0 ? await admitBrowserMetrics(this.db, name, own) : []),
    ]);

    const now = Date.now();
    const parsed = new ParsedWrite(readings.length);
    named.forEach(({ series, v }, i) => {
      if (admitted.has(series.metric)) {
        // However many come, they must not push a series into the future.
        const t = Math.min(this.arrivals.timeFor(series.key, now), now + SECOND);
        parsed.batch.add(parsed.addSeries(series, i + 1), t, v);
      } else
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
}
