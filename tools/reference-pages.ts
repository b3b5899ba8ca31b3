import type { Command } from 'commander';
import { format, resolveConfig } from 'prettier';
import type { z } from 'zod';
import { environmentSchema } from '#platform';
import { program } from '../apps/cli/src/program.js';
import { COMMAND_SETTINGS } from '../apps/cli/src/settings.js';

const NOTICE = '<!-- Made from the code by `npm run reference`. -->';
const COMMON_OPTIONS = ['--json', '--data', '--help'];

function settingsTable(settings: [string, { unset: string; description?: string }][]): string {
  const rows = settings.map(([name, one]) => `| \`${name}\` | ${one.unset} | ${one.description} |`);
  return ['| Setting | Default | Meaning |', '| - | - | - |', ...rows].join('\n');
}

function describeSetting(schema: z.ZodType) {
  const value = schema.safeParse(undefined).data as
    string | number | boolean | string[] | undefined;
  const fallback = String(value ?? '');
  return { unset: fallback ? `\`${fallback}\`` : 'None', ...schema.meta() };
}

function configurationPage(): string {
  const ofServices = Object.entries(environmentSchema.shape);
  return `# Configuration

${NOTICE}

Settings are environment variables. An empty one counts as unset, lists take commas, and durations
read \`90s\`, \`15m\` or \`30d\`. \`stillwell doctor\` names any that are invalid or misspelt.

## Services

\`stillwell up\` hands these to every service. Compose takes them from the shell or from \`.env\`,
but sets the two URLs, the two addresses and the alive file itself.

${settingsTable(ofServices.map(([name, schema]) => [name, describeSetting(schema)]))}

## The command

${settingsTable(Object.entries(COMMAND_SETTINGS))}
`;
}

const sentence = (text: string) =>
  `${text[0].toUpperCase()}${text.slice(1)}.`.replace(/[<*_]/g, '\\$&');

function commandSections(command: Command): string[] {
  const help = command.createHelp();
  const title = help.commandUsage(command).replace(/ \[(options|command)\]/g, '');
  const options = help
    .visibleOptions(command)
    .filter(({ long }) => !COMMON_OPTIONS.includes(long!));
  const terms = [
    ...help.visibleArguments(command).map((one) => [one.name(), help.argumentDescription(one)]),
    ...options.map((one) => [help.optionTerm(one), help.optionDescription(one)]),
  ].filter(([, text]) => text);
  const width = Math.max(...terms.map(([term]) => term.length));
  const lines = terms.map(([term, text]) => `${term.padEnd(width)}  ${text}`);
  return [
    `${command.parent === program ? '###' : '####'} \`${title}\``,
    sentence(command.description()),
    ...(lines.length > 0 ? [['```text', ...lines, '```'].join('\n')] : []),
    ...command.commands.flatMap(commandSections),
  ];
}

function commandsPage(): string {
  const groups = [...new Set(program.commands.map((command) => command.helpGroup()))];
  const sections = groups.flatMap((group) => [
    `## ${group.replace(/:$/, '')}`,
    ...program.commands.filter((command) => command.helpGroup() === group).flatMap(commandSections),
  ]);
  return `# Commands

${NOTICE}

Every command takes \`--help\`, \`--json\` to print JSON, and \`--data DIR\` for a data directory other
than the usual one. A failure exits with code 1. To reach another server, see
[configuration](configuration.md#the-command).

${sections.join('\n\n')}
`;
}

/** Each page's path and text. */
export async function referencePages(): Promise<[string, string][]> {
  const pages = { 'docs/configuration.md': configurationPage(), 'docs/cli.md': commandsPage() };
  return Promise.all(
    Object.entries(pages).map(async ([filepath, text]): Promise<[string, string]> => {
      return [filepath, await format(text, { ...(await resolveConfig(filepath)), filepath })];
    }),
  );
}
