// https://developer.pagerduty.com/docs/events-api-v2-overview
import { createHash } from 'node:crypto';
import { type ChannelOf, type Notice, formatSeries } from '#domain';
import { byUrgency, isEnding, title } from '#routing';
import { type Letter, type Post, briefly, clip, linksOf } from './letter.js';

const SUMMARY_LENGTH = 1024;
/** The whole event must stay under 512 KB. */
const DETAILS_LENGTH = 50_000;

/** One PagerDuty alert stands for each of our incidents, so a dead rack rings once. */
export function pagerduty({ url, routingKey }: ChannelOf<'pagerduty'>, letter: Letter): Post[] {
  const { body, topic, linkKey } = letter;

  function trigger(notices: Notice[]): object {
    const news = { ...body, notices, firing: 0 };
    const [{ alert }] = byUrgency(notices);
    return {
      event_action: 'trigger',
      payload: {
        summary: clip(title(news), SUMMARY_LENGTH),
        source: clip(formatSeries(alert), 255),
        severity: alert.severity,
        custom_details: {
          details: clip(briefly({ ...letter, body: news }, 100).join('\n'), DETAILS_LENGTH),
        },
      },
      client: 'Stillwell',
      links: linksOf(letter).map(({ label, url }) => ({ href: url, text: label })),
    };
  }

  return [...new Set(body.notices.map(({ incident }) => incident))].flatMap((incident) => {
    const notices = body.notices.filter((notice) => notice.incident === incident);
    const news = notices.filter(
      (notice) => notice.kind === 'late' || !(isEnding(notice) || notice.kind === 'acknowledged'),
    );
    const isOpen = body.type === 'news' && body.openIncidents.includes(incident);
    const isAnswered = news.length === 0 && notices.some(({ kind }) => kind === 'acknowledged');
    const events = [
      ...(news.length > 0 ? [trigger(news)] : []),
      ...(!isOpen
        ? [{ event_action: 'resolve' }]
        : isAnswered
          ? [{ event_action: 'acknowledge' }]
          : []),
    ];
    const dedupKey = createHash('sha256').update(`${linkKey} ${topic} ${incident}`).digest('hex');
    return events.map((event) => ({
      url,
      body: JSON.stringify({ routing_key: routingKey, dedup_key: dedupKey, ...event }),
    }));
  });
}
