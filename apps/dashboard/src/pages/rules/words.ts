import type { Condition } from '#domain';
import { formatValue } from '../../ui/format.js';

/** `above 25`, `rises by 0.5 within 1h`. */
export function describeCondition(when: Condition): string {
  const { above, below, outside, rises, falls, silent, fault, forecast } = when;
  const change = rises ?? falls;
  if (above !== undefined) return `above ${formatValue(above)}`;
  if (below !== undefined) return `below ${formatValue(below)}`;
  if (outside) return `outside ${outside.map(formatValue).join(' to ')}`;
  if (change)
    return `${rises ? 'rises' : 'falls'} by ${formatValue(change.by)} within ${change.within}`;
  if (silent) return silent === true ? 'silent' : `silent for ${silent}`;
  if (fault) return `a fault, by ${fault.model ?? fault.method}`;
  if (forecast) return `due to be ${describeCondition(forecast)} within ${forecast.within}`;
  return 'an anomaly';
}
