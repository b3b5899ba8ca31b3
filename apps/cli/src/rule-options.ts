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
  forecast?: string;
  called?: string;
  timezone?: string;
  fault?: string;
  faultMethod?: string;
  repair?: Pairs;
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
    .option('--forecast <duration>', 'warn this long before --above or --below is due to be met')
    .option('--called <word>', 'with --forecast, a word for being past the limit, such as full')
    .option('--timezone <zone>', 'with --forecast, the zone in which days are named')
    .option('--fault <model>', 'alert on the faults that this trained model finds')
    .option(
      '--fault-method <name>',
      'alert on serious states by bands or ratio-bins, with no training',
    )
    .option('--repair <class=text>', 'the repair to try for a class of fault (repeatable)', pair)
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

type Flag = keyof RuleOptions;

const CONDITIONS: Flag[] = [
  'above',
  'below',
  'outside',
  'rises',
  'falls',
  'silent',
  'anomaly',
  'fault',
  'faultMethod',
];

/** Flags that mean something only beside one of some others. */
const COMPANIONS: [Flag, Flag[]][] = [
  ['within', ['rises', 'falls']],
  ['forecast', ['above', 'below']],
  ['called', ['forecast']],
  ['timezone', ['forecast']],
  ['repair', ['fault', 'faultMethod']],
];

const spell = (flag: Flag) => `--${flag.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`)}`;

function toCondition(options: RuleOptions): object {
  const isGiven = (flag: Flag) => options[flag] !== undefined;
  const [name, ...others] = CONDITIONS.filter(isGiven);
  if (!name || others.length > 0)
    throw new Error(`give exactly one of ${CONDITIONS.map(spell).join(', ')}`);
  for (const [flag, needed] of COMPANIONS) {
    if (isGiven(flag) && !needed.some(isGiven))
      throw new Error(`${spell(flag)} goes only with ${needed.map(spell).join(' or ')}`);
  }
  const { [name]: value, within, forecast, called, timezone, fault, faultMethod, repair } = options;
  if (forecast) return { forecast: { [name]: value, within: forecast, called, timezone } };
  if (fault ?? faultMethod)
    return { fault: { model: fault, method: faultMethod, repairs: repair && toTags(repair) } };
  const isChange = name === 'rises' || name === 'falls';
  if (isChange && !within) throw new Error(`--${name} needs --within, such as --within 1h`);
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
