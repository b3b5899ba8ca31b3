// The subject, text and HTML of each kind of mail.
import { type Invitation, type Notice, formatSeries } from '#domain';
import {
  type Html,
  byUrgency,
  details,
  formatTime,
  headline,
  html,
  isEnding,
  placeName,
  title,
} from '#routing';
import { CHART_HEIGHT, CHART_WIDTH, type Chart } from './chart.js';
import { type Letter, clip, linksOf } from './letter.js';

const DESCRIBED_ALERTS = 20;
const LISTED_ALERTS = 200;

export interface Mail {
  subject: string;
  text: string;
  html: string;
}

type Link = [label: string, url: string | undefined];

const linkLines = (links: Link[]) =>
  links.flatMap(([label, url]) => (url ? [`${label}: ${url}`] : []));

function page(content: Html, links: Link[]): string {
  // prettier-ignore
  return html`<!doctype html><html lang="en"><body style="font: 15px/1.45 sans-serif; max-width: ${CHART_WIDTH}px">
${content}
${links.map(([label, url]) => url && html`<p><a href="${url}">${label}</a></p>`)}
</body></html>`.markup;
}

function factsOf(notice: Notice, timeZone: string | undefined): string[] {
  const { id, rule, severity, value, startedAt, endedAt, approaching } = notice.alert;
  const ended =
    isEnding(notice) && endedAt !== null ? `, ended ${formatTime(endedAt, timeZone)}` : '';
  return [
    `${approaching ? 'Expected peak' : 'Reading'}: ${value}. Started ${formatTime(startedAt, timeZone)}${ended}.`,
    `Alert ${id}, rule: ${rule} (${severity})`,
  ];
}

function figure(
  notice: Notice,
  { low, high, from, to }: Chart,
  timeZone: string | undefined,
): Html {
  const caption = `${formatSeries(notice.alert)}, from ${low} to ${high}, between ${formatTime(from, timeZone)} and ${formatTime(to, timeZone)}`;
  // prettier-ignore
  return html`<p><img src="cid:chart" width="${CHART_WIDTH}" height="${CHART_HEIGHT}" alt="Chart" style="max-width: 100%"><br>
<small>${caption}</small></p>`;
}

/** `chart` shows the most urgent alert. */
export function newsMail(
  letter: Letter,
  chart: Chart | undefined,
  unsubscribeUrl: string | undefined,
): Mail {
  const timeZone = letter.timezone ?? undefined;
  const notices = byUrgency(letter.body.notices);
  const described = notices.slice(0, DESCRIBED_ALERTS).map((notice) => ({
    heading: headline(notice),
    reasons: details(notice, timeZone),
    facts: factsOf(notice, timeZone),
  }));
  const listed = notices.slice(DESCRIBED_ALERTS, LISTED_ALERTS).map(headline);
  if (notices.length > LISTED_ALERTS) listed.push(`and ${notices.length - LISTED_ALERTS} more`);
  const links: Link[] = [
    ...linksOf(letter).map(({ label, url }): Link => [label, url]),
    ['Unsubscribe', unsubscribeUrl],
  ];

  const paragraphs = [
    ...described.map(({ heading, reasons, facts }) => [
      heading,
      ...reasons.map((reason) => `- ${reason}`),
      ...facts,
    ]),
    listed,
    [...linkLines(links), `From Stillwell at ${letter.publicUrl}`],
  ];
  // prettier-ignore
  const content = html`${described.map(({ heading, reasons, facts }, i) => html`
<h3>${heading}</h3>
<ul>${reasons.map((reason) => html`<li>${reason}</li>`)}</ul>
${i === 0 && chart && figure(notices[0], chart, timeZone)}
<p>${facts.map((fact) => html`${fact}<br>`)}</p>`)}
<p>${listed.map((line) => html`${line}<br>`)}</p>`;
  return {
    subject: clip(`[${notices[0].alert.severity}] ${title(letter.body)}`, 250),
    text: paragraphs
      .filter((lines) => lines.length > 0)
      .map((lines) => lines.join('\n'))
      .join('\n\n'),
    html: page(content, links),
  };
}

/** Holds nothing that the person who filled in the form wrote, so it cannot carry their spam. */
export function invitationMail({ sources }: Invitation, confirmUrl: string): Mail {
  const lines = [
    `Someone asked for alerts about these places to be sent to this address: ${sources.map(placeName).join('; ')}.`,
    'If that was you, open the link within two days. If not, do nothing.',
  ];
  const links: Link[] = [['Confirm', confirmUrl]];
  return {
    subject: 'Confirm your subscription to Stillwell alerts',
    text: [...lines, ...linkLines(links)].join('\n\n'),
    html: page(html`${lines.map((line) => html`<p>${line}</p>`)}`, links),
  };
}
