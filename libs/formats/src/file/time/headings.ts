import { parseOffset } from './zone.js';

/** A heading such as `Date-Time (PST/PDT)` means local time, with its summer. */
// prettier-ignore
const SUMMER_ZONES: Record<string, string | undefined> = {
  'EST/EDT': 'America/New_York', 'CST/CDT': 'America/Chicago', 'MST/MDT': 'America/Denver',
  'PST/PDT': 'America/Los_Angeles', 'AKST/AKDT': 'America/Anchorage', 'AST/ADT': 'America/Halifax',
  'CET/CEST': 'Europe/Berlin', 'MEZ/MESZ': 'Europe/Berlin', 'EET/EEST': 'Europe/Helsinki',
  'GMT/BST': 'Europe/London', 'AEST/AEDT': 'Australia/Sydney', 'NZST/NZDT': 'Pacific/Auckland',
};

/** The zone that a time column's heading names. An abbreviation is not exact. */
export function zoneInHeading(heading: string): { name: string; isExact: boolean } | undefined {
  const text = heading
    .replace(/([a-z])(UTC|GMT)/, '$1 $2')
    .replace(
      /\((Eastern|Central|Mountain|Pacific) (S|D)[a-z]+ Time\)/,
      (_, area, kind) => `${area[0]}${kind}T`,
    );
  const [pair, one, other] = /\b([A-Z]{2,3}[TZ]) ?\/ ?([A-Z]{2,3}[TZ])\b/.exec(text) ?? [];
  if (pair) {
    const name = SUMMER_ZONES[`${one}/${other}`] ?? SUMMER_ZONES[`${other}/${one}`];
    return name === undefined ? undefined : { name, isExact: false };
  }
  const words = (
    text.match(/(?<![a-z])(?:utc|gmt) ?[+−-] ?[\d:.]+|\(\s*[+-][\d:]+|[a-z]{3,}/gi) ?? []
  ).map((word) => word.replace(/[(\s]/g, '').replace('−', '-'));
  const exact = words.find(
    (word) => /^(utc|gmt|[^a-z]+$)/i.test(word) && parseOffset(word) !== undefined,
  );
  const name = exact ?? words.find((word) => /^[A-Z]+$/.test(word) && parseOffset(word));
  return name === undefined ? undefined : { name, isExact: exact !== undefined };
}
