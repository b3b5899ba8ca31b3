import type { Command } from 'commander';
import type { Link, Source, Tags } from '#domain';
import { Client } from '../client.js';
import { type CommonOptions, type Pairs, command, pair, toParams, toTags } from '../options.js';
import { note, show, time } from '../output.js';
import { deleteCommand, resource } from './resource.js';

const name = (tags: Tags) => toParams(Object.entries(tags)).join(' ') || '(no tags)';

async function addLink(
  options: CommonOptions & { upstream: Pairs; downstream: Pairs; travelTime: string },
): Promise<void> {
  const client = new Client(options);
  const link = await client.post<Link>('links', {
    upstream: toTags(options.upstream),
    downstream: toTags(options.downstream),
    travelTime: options.travelTime,
  });
  show(options, link, ({ id }) => `Link ${id} is in force.`);
  // A link that leaves out one of a source's tags, such as its site, would confirm nothing.
  const { sources } = await client.get<{ sources: Source[] }>('sources');
  for (const end of [link.upstream, link.downstream].map(name)) {
    if (!sources.some(({ tags }) => name(tags) === end))
      note(`there is no source ${end} yet. "stillwell sources" lists them with all their tags.`);
  }
}

export function addSourceCommands(program: Command): void {
  const sources = resource<Source>(
    program,
    'sources',
    'see and retire stations, hosts and the like',
    {
      source: ({ tags }) => name(tags),
      series: (source) => source.series,
      'last retired': ({ retiredAt }) => time(retiredAt),
    },
  );
  command(sources.group, 'retire', 'stop expecting readings from a source, until it reports again')
    .argument('<name=value...>', 'its tags, as the list shows them', pair)
    .action(async (pairs: Pairs, options: CommonOptions) => {
      await new Client(options).post('sources/retire', { tags: toTags(pairs) });
      show(options, { retired: toTags(pairs) }, () => 'Retired.');
    });

  const links = resource<Link>(program, 'links', 'say which sources lie upstream of which', {
    id: (link) => link.id,
    upstream: (link) => name(link.upstream),
    downstream: (link) => name(link.downstream),
    'travel time': (link) => link.travelTime,
  });
  command(links.group, 'add', 'link two sources')
    .requiredOption('--upstream <name=value>', 'a tag of the upper source (repeatable)', pair)
    .requiredOption('--downstream <name=value>', 'a tag of the lower source (repeatable)', pair)
    .requiredOption('--travel-time <duration>', 'such as 90m')
    .action(addLink);
  deleteCommand(links.group, 'delete a link');
}
