import { format, resolveConfig } from 'prettier';
import type { z } from 'zod';
import { environmentSchema } from '#platform';
import { COMMAND_SETTINGS } from '../apps/cli/src/settings.js';
import { commandSections } from './reference-commands.js';

const NOTICE = '<!-- Made from the code by `npm run reference`. -->';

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

function commandsPage(): string {
  return `# Commands

${NOTICE}

Every command takes \`--help\`, \`--json\` to print JSON, and \`--data DIR\` for a data directory other
than the usual one. A failure exits with code 1. To reach another server, see
[configuration](configuration.md#the-command).

An \`<id>\` is as the list shows it. A word in capitals stands for a set of
[shared options](#shared-options).

${commandSections()}
`;
}

/** Each page's path and text. */
export async function referencePages(): Promise<[string, string][]> {
  const pages = {
    'docs/reference/configuration.md': configurationPage(),
    'docs/reference/cli.md': commandsPage(),
  };
  return Promise.all(
    Object.entries(pages).map(async ([filepath, text]): Promise<[string, string]> => {
      return [filepath, await format(text, { ...(await resolveConfig(filepath)), filepath })];
    }),
  );
}
