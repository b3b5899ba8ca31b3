import { Badge } from '@mantine/core';
import type { Alert } from '#domain';

type Judged = Pick<Alert, 'verdict' | 'condition' | 'verified' | 'approaching'>;

/** The same words and colour wherever a verdict is shown. */
export function lookOf({ verdict, condition, verified, approaching }: Judged) {
  if (verdict === null) return { label: 'Weighing', color: 'yellow' };
  if (verdict === 'glitch') return { label: 'Held', color: 'gray' };
  if (verdict === 'sensor-fault') return { label: 'Sensor fault', color: 'orange' };
  if (verdict === 'finding') return { label: 'Finding', color: 'blue' };
  if (condition === 'silent') return { label: 'Silent', color: 'violet' };
  if (approaching) return { label: 'Approaching', color: 'red' };
  return { label: verified ? 'Event' : 'Unverified event', color: 'red' };
}

export function AlertBadge({ alert }: { alert: Judged }) {
  const { label, color } = lookOf(alert);
  return (
    <Badge color={color} flex="none">
      {label}
    </Badge>
  );
}
