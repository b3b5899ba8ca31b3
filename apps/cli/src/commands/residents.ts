import type { Command } from 'commander';
import type { ResidentOffer } from '#domain';
import { Client } from '../client.js';
import { type FilterOptions, sourceList, toFilter } from '../filter-options.js';
import { type CommonOptions, command, repeated } from '../options.js';
import { printable, show } from '../output.js';

const PATH = 'residents/offer';

function describe({ enabled, sources, match }: ResidentOffer): string {
  if (!enabled)
    return 'Off. Nobody can subscribe without an account, and residents are sent no new alerts.';
  const lines = [
    `On, at /subscribe, for events that match ${JSON.stringify(match)} at:`,
    ...sources.map((tags) => `  ${JSON.stringify(tags)}`),
  ];
  return lines.map(printable).join('\n');
}

async function turn(enabled: boolean, options: CommonOptions & FilterOptions): Promise<void> {
  const client = new Client(options);
  const before = await client.get<ResidentOffer>(PATH);
  const match = toFilter({ ...options, source: undefined }) ?? before.match;
  const body = { enabled, sources: options.source ?? before.sources, match };
  show(options, await client.call<ResidentOffer>('PUT', PATH, { body }), describe);
}

export function addResidentCommands(program: Command): void {
  const group = program
    .command('residents')
    .description('let people subscribe by email, without an account');
  command(group, 'show', 'show what is on offer (the default)', { isDefault: true }).action(
    async (options: CommonOptions) =>
      show(options, await new Client(options).get<ResidentOffer>(PATH), describe),
  );
  command(group, 'on', 'turn it on, or change what is on offer')
    .option(
      '--source <name=value,…>',
      'a source that they may choose, by all its tags (repeatable)',
      sourceList,
    )
    .option('-m, --metric <name>', 'only events on this metric (repeatable)', repeated)
    .option('--rule <name>', "only this rule's events (repeatable)", repeated)
    .option('--min-severity <severity>', 'info, warning or critical')
    .action((options: CommonOptions & FilterOptions) => turn(true, options));
  command(group, 'off', 'turn it off, keeping their subscriptions').action(
    (options: CommonOptions) => turn(false, options),
  );
}
