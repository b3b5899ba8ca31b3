import { type Alert, type Channel, formatSeries } from '#domain';
import type { Message } from '#storage';

/** An attempt that did not get through. A sender may also throw, which means "try again". */
export interface Failure {
  error: string;
  /** `never`: trying again cannot help. `gone`: nor can any later message. */
  retry: 'later' | 'never' | 'gone';
  notBeforeMs?: number;
}

/** Each is given only channels of its own type. */
export interface Sender {
  send(channel: Channel, message: Message): Promise<Failure | undefined>;
}

/** One line that says what happened. */
export function headline(alert: Alert): string {
  const subject = `${formatSeries(alert)} ${alert.state === 'resolved' ? 'was' : 'is'} ${alert.condition}`;
  if (alert.state === 'resolved')
    return `${alert.late ? 'Late, already over' : 'Resolved'}: ${subject}`;
  if (alert.verdict === 'sensor-fault') return `Sensor fault: ${subject}`;
  return `${alert.verified ? 'Event' : 'Unconfirmed event'}: ${subject}`;
}
