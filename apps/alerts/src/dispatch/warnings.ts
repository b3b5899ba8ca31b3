// Keeps the warnings downstream of an alert in step with it.
import { type Alert, type PlacedAlert, type Tags, withoutRejected } from '#domain';
import {
  BASELINE_READINGS,
  type FlowLink,
  plumeOf,
  routesFrom,
  silencer,
  warningOf,
} from '#routing';
import {
  type Sql,
  addWarning,
  faultSpans,
  flowLinks,
  readingsOfAlert,
  recentSilences,
  reviseWarning,
  seriesAt,
  warningsOf,
  withdrawWarning,
} from '#storage';

async function measure(tx: Sql, alert: Alert, nowMs: number) {
  // A logger's clock may run a little ahead of ours.
  const to = Math.max(alert.endedAt ?? nowMs, alert.startedAt) + 1;
  const readings = await readingsOfAlert(tx, alert.id, {
    from: alert.startedAt,
    to,
    history: BASELINE_READINGS,
  });
  return plumeOf(
    alert,
    withoutRejected(readings, await faultSpans(tx, alert.id, readings.t[0] ?? 0)),
  );
}

async function revise(
  tx: Sql,
  cause: PlacedAlert,
  links: FlowLink[],
  given: PlacedAlert[],
): Promise<void> {
  const { alert } = cause;
  if (alert.verdict !== 'event') {
    for (const warning of given) await withdrawWarning(tx, warning.alert.id, alert.overruled);
    return;
  }
  const nowMs = Date.now();
  const routes = routesFrom(cause, links);
  const firing = given.filter((warning) => warning.alert.state === 'firing');
  for (const { alert: warning, source } of firing) {
    if (routes.some((route) => route.source === source)) continue;
    const reasons = [...warning.reasons, 'closed because its link was changed or deleted'];
    await reviseWarning(
      tx,
      warning.id,
      { ...warning, state: 'resolved', endedAt: nowMs, reasons },
      true,
    );
  }
  if (routes.length === 0) return;

  // A probe that is being cleaned reads like a spill. Any other silence leaves the river as it is.
  const visits = (await recentSilences(tx)).filter(
    ({ visit, from }) => visit && from <= alert.startedAt,
  );
  const muting = silencer(visits, nowMs)(cause);
  const isVisited = alert.endedAt === null ? muting : muting?.isWithin;
  const plume = await measure(tx, alert, nowMs);
  for (const route of routes) {
    const { source } = route;
    const earlier = given.find((warning) => warning.source === source)?.alert;
    if (earlier ? earlier.state !== 'firing' : isVisited) continue;
    const series = earlier ? undefined : await seriesAt(tx, source, alert.metric);
    const tags = earlier?.tags ?? series?.tags ?? (JSON.parse(source) as Tags);
    const warning = warningOf(cause, plume, { ...route, tags }, earlier, nowMs);
    const isFiring = warning.state === 'firing';
    if (earlier) {
      const isNews = !isFiring || warning.approaching.revision > earlier.approaching!.revision;
      await reviseWarning(tx, earlier.id, warning, isNews);
    } else if (isFiring) await addWarning(tx, warning, { source, seriesId: series?.id });
  }
}

/** Gives, revises, ends and withdraws these alerts' warnings. Returns whether any of them could have one. */
export async function warnDownstream(tx: Sql, alerts: PlacedAlert[]): Promise<boolean> {
  const causes = alerts.filter(
    ({ alert }) => !alert.approaching && (alert.verdict === 'event' || alert.overruled),
  );
  if (causes.length === 0) return false;
  const links = await flowLinks(tx);
  const warnings = await warningsOf(
    tx,
    causes.map(({ alert }) => alert.id),
  );
  if (links.length + warnings.length === 0) return false;
  for (const cause of causes) {
    const given = warnings.filter(({ alert }) => alert.approaching!.causeId === cause.alert.id);
    await revise(tx, cause, links, given);
  }
  return true;
}
