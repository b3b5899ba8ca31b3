// Version 4 of Alertmanager's webhook body, which many receivers already understand.
import { createHash } from 'node:crypto';
import { type Alert, sortedTags } from '#domain';
import { headline } from './channel.js';

const NOT_ENDED = '0001-01-01T00:00:00Z';

/** Labels are identity, so nothing in them changes between an alert's firing and its end. */
function labelsOf({ rule, metric, severity, verdict, check, tags }: Alert): Record<string, string> {
  const ours = {
    alertname: rule,
    metric,
    severity,
    verdict: verdict ?? '',
    ...(check && { check }),
  };
  // As Prometheus does, keep a tag whose name we need under another name.
  const theirs = sortedTags(tags).map(
    ([name, value]) => [Object.hasOwn(ours, name) ? `exported_${name}` : name, value] as const,
  );
  return { ...Object.fromEntries(theirs), ...ours };
}

export function alertmanagerBody(alert: Alert, subscriptionId: number, publicUrl: string): object {
  const status = alert.state === 'resolved' ? 'resolved' : 'firing';
  const labels = labelsOf(alert);
  // Each alert is its own group, or a receiver would take one's end for the end of them all.
  const pairs = sortedTags(labels).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  const annotations = {
    summary: headline(alert),
    description: alert.reasons.join('; '),
    value: String(alert.value),
    verified: String(alert.verified),
    late: String(alert.late),
  };
  return {
    version: '4',
    groupKey: `{}:{${pairs.join(', ')}}`,
    truncatedAlerts: 0,
    status,
    receiver: `subscription-${subscriptionId}`,
    groupLabels: labels,
    commonLabels: labels,
    commonAnnotations: annotations,
    externalURL: publicUrl,
    alerts: [
      {
        status,
        labels,
        annotations,
        startsAt: new Date(alert.startedAt).toISOString(),
        endsAt: alert.endedAt === null ? NOT_ENDED : new Date(alert.endedAt).toISOString(),
        generatorURL: `${publicUrl}/api/v1/alerts/${alert.id}`,
        fingerprint: createHash('sha256')
          .update(JSON.stringify(sortedTags(labels)))
          .digest('hex')
          .slice(0, 16),
      },
    ],
  };
}
