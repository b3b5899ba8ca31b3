// A rule given by flags or by a file.
import { readFile } from 'node:fs/promises';
import type { Command } from 'commander';
import {
  type Pairs,
  type SelectOptions,
  commaList,
  number,
  pair,
  toSelection,
  toTags,
  withSelection,
} from './options.js';

export interface RuleOptions extends SelectOptions {
  above?: number;
  below?: number;
  outside?: string[];
  rises?: number;
  falls?: number;
  within?: string;
  silent?: true | string;
  anomaly?: true;
  preset?: string;
  role?: Pairs;
  severity?: string;
  clear?: string[];
  maxHold?: string;
  for?: string;
}

export function withRuleOptions(to: Command): Command {
  return withSelection(to)
    .option('--above <value>', 'alert above this', number)
    .option('--below <value>', 'alert below this', number)
    .option('--outside <low,high>', 'alert outside this band', commaList)
    .option('--rises <amount>', 'alert on a rise of more than this, with --within', number)
    .option('--falls <amount>', 'alert on a fall of more than this, with --within', number)
    .option('--within <duration>', 'the window of --rises or --falls, such as 1h')
    .option(
      '--silent [duration]',
      "alert when readings stop; by default, by each series' own cadence",
    )
    .option('--anomaly', 'alert on whatever is unusual for the series')
    .option('--preset <name>', 'river, weather, building or host')
    .option(
      '--role <role=metric>',
      "the metric that plays one of the preset's roles (repeatable)",
      pair,
    )
    .option('--severity <level>', 'info, warning (the default) or critical')
    .option('--clear <value>', 'end an alert only at this level; low,high for a band', commaList)
    .option('--max-hold <duration>', 'how long a doubted breach is held')
    .option('--for <duration>', 'turn verdicts off, and send whatever lasts this long');
}

/** The server checks the rule, and names what is wrong with it. */
export function toRule(name: string, options: RuleOptions): object {
  const { above, below, silent, anomaly, within, preset, role, severity, maxHold } = options;
  const change = (by?: number) => (by === undefined ? undefined : { by, within });
  const clear = options.clear?.map(number);
  return {
    name,
    select: toSelection(options),
    when: {
      above,
      below,
      outside: options.outside?.map(number),
      rises: change(options.rises),
      falls: change(options.falls),
      silent,
      anomaly,
    },
    preset,
    roles: role && toTags(role),
    severity,
    clear: clear?.length === 1 ? clear[0] : clear,
    maxHold,
    for: options.for,
  };
}

export interface RuleFile {
  set?: string;
  rules: { name?: string }[];
}

/** YAML or JSON: a list of rules, or `{set, rules}`. */
export async function readRuleFile(path: string): Promise<RuleFile> {
  const [{ parse }, bytes] = await Promise.all([import('yaml'), readFile(path)]);
  let content: unknown;
  try {
    content = parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes), { merge: true });
  } catch (error) {
    throw new Error(`${path}: ${(error as Error).message}`);
  }
  const file = (Array.isArray(content) ? { rules: content } : content) as Partial<RuleFile> | null;
  // An emptied or mistyped file must not pass for a wish to delete every rule.
  if (!Array.isArray(file?.rules))
    throw new Error(
      `${path}: expected "rules:" and a list of rules. To delete them all, write "rules: []".`,
    );
  return { set: file.set, rules: file.rules };
}
