import { type Alert, InputError, type News, type Notice, type Recipient, keyOf } from '#domain';
import { isEnding } from './wording.js';

/**
 * A failed message may be resent after later ones got through. As it stood, it could then reopen an
 * alert that has ended, or close a newer one on the same series. `members` are its group's open ones.
 */
export function bringUpToDate(news: News, members: Recipient[], alerts: Alert[]): News {
  const current = new Map(alerts.map((alert) => [alert.id, alert]));
  const told = members.filter(({ incident }) => incident !== null);
  const firingSeries = new Set(told.map(({ alertId }) => keyOf(current.get(alertId)!)));

  const notices = news.notices
    .map((notice): Notice => {
      const { id, verdict } = notice.alert;
      const alert = current.get(id) ?? notice.alert;
      if (isEnding(notice)) return notice;
      const kind =
        alert.verdict !== verdict ? 'withdrawn' : alert.state === 'firing' ? notice.kind : 'late';
      return { ...notice, kind, alert: { ...alert, verdict } };
    })
    .filter(
      (notice) =>
        !isEnding(notice) ||
        !firingSeries.has(keyOf(notice.alert)) ||
        told.some(({ alertId }) => alertId === notice.alert.id),
    );
  if (notices.length === 0)
    throw new InputError(
      'It is out of date: its alerts have ended, and newer ones are firing on their series',
      'conflict',
    );

  const incidents = new Set(notices.map(({ incident }) => incident));
  const openIncidents = [...new Set(told.map(({ incident }) => incident!))].filter((one) =>
    incidents.has(one),
  );
  return { ...news, notices, firing: told.length, openIncidents };
}
