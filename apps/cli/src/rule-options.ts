// A rule given by flags or by a file.
import { readFile } from 'node:fs/promises';
import { Command } from 'commander';
import {
  type Pairs,
  type SelectOptions,
  number,
  numberList,
  pair,
  toSelection,
  toTags,
  withSelection,
} from './options.js';
import { fileError } from './output.js';

export interface RuleOptions extends SelectOptions {
  above?: number;
  below?: number;
  outside?: number[];
  rises?: number;
  falls?: number;
  within?: string;
  silent?: true | string;
  anomaly?: true;
  preset?: string;
  role?: Pairs;
  severity?: string;
  clear?: number[];
  maxHold?: string;
  for?: string;
}

export function withRuleOptions(to: Command): Command {
  return withSelection(to)
    .option('--above <value>', 'alert above this', number)
    .option('--below <value>', 'alert below this', number)
    .option('--outside <low,high>', 'alert outside this band', numberList)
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
    .option('--clear <value>', 'end an alert only at this level; low,high for a band', numberList)
    .option('--max-hold <duration>', 'how long a doubted breach is held')
    .option('--for <duration>', 'turn verdicts off, and send whatever lasts this long');
}

const CONDITIONS = ['above', 'below', 'outside', 'rises', 'falls', 'silent', 'anomaly'] as const;

function toCondition(options: RuleOptions): object {
  const [name, ...others] = CONDITIONS.filter((flag) => options[flag] !== undefined);
  if (!name || others.length > 0)
    throw new Error(`give exactly one of ${CONDITIONS.map((flag) => `--${flag}`).join(', ')}`);
  const { [name]: value, within } = options;
  const isChange = name === 'rises' || name === 'falls';
  if (isChange && !within) throw new Error(`--${name} needs --within, such as --within 1h`);
  if (!isChange && within) throw new Error('--within goes only with --rises or --falls');
  return { [name]: isChange ? { by: value, within } : value };
}

export function hasRuleFlags(options: RuleOptions): boolean {
  const flags = withRuleOptions(new Command()).options.map((flag) => flag.attributeName());
  return flags.some((flag) => flag in options);
}

/** The server checks the rest of the rule, and names what is wrong with it. */
export function toRule(name: string, options: RuleOptions) {
  const { preset, role, severity, clear, maxHold } = options;
  return {
    name,
    select: toSelection(options),
    when: toCondition(options),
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

/** YAML or JSON. */
export async function readYaml(path: string): Promise<unknown> {
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path));
    // The YAML parser reads JSON too, but a hundred times more slowly.
    if (path.endsWith('.json')) return JSON.parse(text);
    return (await import('yaml')).parse(text, { merge: true });
  } catch (error) {
    throw fileError(path, error);
  }
}

/** A list of rules, or `{set, rules}`. */
export async function readRuleFile(path: string): Promise<RuleFile> {
  const content = await readYaml(path);
  const file = (Array.isArray(content) ? { rules: content } : content) as Partial<RuleFile> | null;
  // An emptied or mistyped file must not pass for a wish to delete every rule.
  if (!Array.isArray(file?.rules))
    throw new Error(
      `${path}: expected "rules:" and a list of rules. To delete them all, write "rules: []".`,
    );
  return { set: file.set, rules: file.rules };
}
