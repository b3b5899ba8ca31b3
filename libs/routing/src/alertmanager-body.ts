// Version 4 of Alertmanager's webhook body, which many receivers already understand.
import { createHash } from 'node:crypto';
import { type Alert, type News, type Notice, type Tags, sortedTags } from '#domain';
import { details, headline, isEnding, placeName } from './wording.js';

const NOT_ENDED = '0001-01-01T00:00:00Z';

const iso = (atMs: number) => new Date(atMs).toISOString();

/** Labels are identity, so nothing in them changes between an alert's firing and its end. */
function labelsOf(alert: Alert): Tags {
  const { rule, metric, severity, verdict, check, approaching, tags } = alert;
  const ours = {
    alertname: rule,
    metric,
    severity,
    verdict: verdict ?? '',
    ...(check && { check }),
    ...(alert.class && { class: alert.class }),
    ...(approaching && { cause: String(approaching.causeId) }),
  };
  // As Prometheus does, keep a tag whose name we need under another name.
  const theirs = sortedTags(tags).map(
    ([name, value]) => [Object.hasOwn(ours, name) ? `exported_${name}` : name, value] as const,
  );
  return { ...Object.fromEntries(theirs), ...ours };
}

function annotationsOf(notice: Notice, answerUrl: string | undefined): Tags {
  const { value, verified, repair, crossesAt, approaching } = notice.alert;
  return {
    summary: headline(notice),
    description: details(notice).join('; '),
    notice: notice.kind,
    value: String(value),
    verified: String(verified),
    late: String(notice.kind === 'late'),
    ...(repair && { repair }),
    ...(crossesAt !== undefined && { crossesAt: iso(crossesAt) }),
    ...(approaching && {
      upstream: placeName(approaching.upstream),
      earliest: iso(approaching.earliest),
      latest: iso(approaching.latest),
      peak: String(approaching.peak),
      peakAt: iso(approaching.peakAt),
    }),
    ...(answerUrl && !isEnding(notice) && { acknowledgeURL: answerUrl }),
  };
}

function commonTo([first, ...rest]: Tags[]): Tags {
  return Object.fromEntries(
    Object.entries(first).filter(([name, value]) => rest.every((other) => other[name] === value)),
  );
}

export function alertmanagerBody(
  { notices, firing }: News,
  {
    subscriptionId,
    publicUrl,
    answerUrl,
  }: { subscriptionId: number; publicUrl: string; answerUrl?: string },
): object {
  const alerts = notices.map((notice) => {
    const { id, startedAt, endedAt, overruled } = notice.alert;
    const labels = labelsOf(notice.alert);
    return {
      status: isEnding(notice) ? 'resolved' : 'firing',
      labels,
      annotations: annotationsOf(notice, answerUrl),
      startsAt: iso(startedAt),
      endsAt: isEnding(notice) ? iso(endedAt ?? overruled?.at ?? startedAt) : NOT_ENDED,
      generatorURL: `${publicUrl}/alerts/${id}`,
      fingerprint: createHash('sha256')
        .update(JSON.stringify(sortedTags(labels)))
        .digest('hex')
        .slice(0, 16),
    };
  });
  const { ruleId, rule, verdict } = notices[0].alert;
  return {
    version: '4',
    groupKey: `{rule="${ruleId ?? ''}"}:{alertname=${JSON.stringify(rule)}, verdict="${verdict}"}`,
    truncatedAlerts: 0,
    // Receivers close the whole group on "resolved", so this counts the alerts of earlier messages too.
    status: firing > 0 ? 'firing' : 'resolved',
    receiver: `subscription-${subscriptionId}`,
    groupLabels: { alertname: rule, verdict },
    commonLabels: commonTo(alerts.map(({ labels }) => labels)),
    commonAnnotations: commonTo(alerts.map(({ annotations }) => annotations)),
    externalURL: publicUrl,
    alerts,
  };
}
