// The options that choose alerts, for subscriptions and silences alike.
import { type Command, InvalidArgumentError } from 'commander';
import type { AlertFilter, Weekly } from '#domain';
import {
  type SelectOptions,
  commaList,
  numberList,
  pair,
  repeated,
  toSelection,
  toTags,
  withSelection,
} from './options.js';

export interface FilterOptions extends SelectOptions {
  rule?: string[];
  minSeverity?: AlertFilter['minSeverity'];
  verdicts?: AlertFilter['verdicts'];
  source?: AlertFilter['sources'];
  near?: AlertFilter['near'];
}

function circle(text: string): AlertFilter['near'] {
  const [latitude, longitude, km, ...rest] = numberList(text);
  if (km === undefined || rest.length > 0)
    throw new InvalidArgumentError('It must read LATITUDE,LONGITUDE,KM.');
  return { latitude, longitude, km };
}

/** `site=logan,station=mill`, which may be repeated. */
export const sourceList = (text: string, earlier: object[] = []) => [
  ...earlier,
  toTags(commaList(text).flatMap((one) => pair(one))),
];

export function withFilter(to: Command): Command {
  return withSelection(to)
    .option('--rule <name>', "only this rule's alerts (repeatable)", repeated)
    .option('--min-severity <severity>', 'info, warning or critical')
    .option('--verdicts <a,b>', 'of event, sensor-fault and finding', commaList)
    .option('--source <name=value,…>', 'only this source, by all its tags (repeatable)', sourceList)
    .option('--near <lat,lon,km>', 'only sources within this distance', circle);
}

/** Undefined when no option narrows it. */
export function toFilter(options: FilterOptions): AlertFilter | undefined {
  const { minSeverity, verdicts, source: sources, near } = options;
  const { metric: rule } = toSelection({ metric: options.rule });
  const filter = { ...toSelection(options), rule, minSeverity, verdicts, sources, near };
  return Object.values(filter).some(Boolean) ? filter : undefined;
}

export function hours(text: string): Weekly {
  const [, from, to] = /^(\d?\d:\d\d)-(\d?\d:\d\d)$/.exec(text) ?? [];
  if (!from) throw new InvalidArgumentError('It must read like 22:00-07:00.');
  return { from: from.padStart(5, '0'), to: to.padStart(5, '0') };
}
