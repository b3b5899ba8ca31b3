import { Badge } from '@mantine/core';
import type { Health, SourceHealth } from '#domain';

/** The colours are those of the alerts that they stand for. */
export const HEALTH: Record<Health, { label: string; color: string }> = {
  event: { label: 'Event', color: 'red' },
  approaching: { label: 'Approaching', color: 'red' },
  silent: { label: 'Silent', color: 'violet' },
  'sensor-fault': { label: 'Sensor fault', color: 'orange' },
  pending: { label: 'Weighing', color: 'yellow' },
  calm: { label: 'No open alert', color: 'teal' },
};

/** Lists of sources are costlier than those of alerts, so they are renewed less often. */
export const SLOWLY = { refetchInterval: 5000 };

export const isRetired = ({ retiredAt, lastReadingAt }: SourceHealth) =>
  retiredAt !== null && retiredAt >= (lastReadingAt ?? -Infinity);

export function HealthBadge({ health }: { health: Health }) {
  const { label, color } = HEALTH[health];
  return (
    <Badge color={color} miw="max-content">
      {label}
    </Badge>
  );
}
