import type { News, Notice } from '#domain';
import { signedUrl } from '#platform';
import { isEnding } from '#routing';
import type { Message } from '#storage';
import type { Letter } from '../channels/letter.js';

/** Operators' names and comments are not for the public. */
function forResidents({ alert, ...notice }: Notice): Notice {
  const overruled = alert.overruled && {
    ...alert.overruled,
    by: 'an operator',
    comment: undefined,
  };
  return { ...notice, alert: { ...alert, acknowledged: null, overruled } };
}

export function letterOf(message: Message, body: News, publicUrl: string): Letter {
  const awaitsAnswer =
    body.type === 'news' &&
    body.notices.some((notice) => !isEnding(notice) && !notice.alert.acknowledged);
  const isOne = body.type === 'news' && body.notices.length === 1;
  const page = isOne ? `/alerts/${body.notices[0].alert.id}` : '/';
  return {
    ...message,
    body: message.isResident ? { ...body, notices: body.notices.map(forResidents) } : body,
    publicUrl,
    pageUrl: message.isResident ? undefined : publicUrl + page,
    answerUrl:
      awaitsAnswer && message.mayAnswer
        ? signedUrl(publicUrl, 'answer', message.id, message.linkKey)
        : undefined,
  };
}
