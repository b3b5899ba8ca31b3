// Which readings a review is about.
import {
  InputError,
  MAX_SERIES_PER_REVIEW,
  type ReviewRequest,
  type Series,
  type TimeRange,
  formatSeries,
  keyOf,
} from '#domain';
import { type Sql, findSeries, getAlert } from '#storage';
import { found } from '../http/route.js';

type Target = { series: Series[] } & Partial<TimeRange>;

async function targetOfAlert(db: Sql, id: number): Promise<Target> {
  const alert = found(await getAlert(db, id), `alert ${id}`);
  const { metric, tags, startedAt, endedAt, verdict } = alert;
  const alike = await findSeries(db, { metric, tags });
  // A finding ends with its last reading, and any other alert with the first reading after it.
  const last = verdict === 'finding' ? 1 : 0;
  return {
    series: alike.filter((series) => keyOf(series) === keyOf(alert)),
    from: startedAt,
    to: endedAt === null ? undefined : Math.max(endedAt + last, startedAt + 1),
  };
}

export async function findTarget(
  db: Sql,
  request: ReviewRequest,
): Promise<{ series: Series[]; range: TimeRange }> {
  const { action, alertId, select = {} } = request;
  const target: Target =
    alertId === undefined
      ? { series: await findSeries(db, select) }
      : await targetOfAlert(db, alertId);
  const { series } = target;
  const { from = target.from, to = target.to } = request;
  if (from === undefined || to === undefined) {
    throw new InputError(
      alertId === undefined
        ? 'Give both from and to'
        : `Alert ${alertId} has not ended, so give to`,
    );
  }
  if (to <= from) throw new InputError('to: must be after from, as it is not included');
  if (series.length === 0)
    throw new InputError(
      `No series matches ${alertId ? `alert ${alertId}` : JSON.stringify(select)}`,
    );
  const most = action === 'fill' || action === 'drift' ? 1 : MAX_SERIES_PER_REVIEW;
  if (series.length > most) {
    throw new InputError(
      `select: matches ${series.length} series, such as ${series.slice(0, 2).map(formatSeries).join(' and ')}, and the limit for ${action} is ${most}`,
    );
  }
  return { series, range: { from, to } };
}
