import { isDeepStrictEqual } from 'node:util';
import type { Command } from 'commander';
import type { Link, LinkRequest, Source, SourceHealthAnswer, Tags } from '#domain';
import { Client } from '../client.js';
import {
  type CommonOptions,
  type Pairs,
  commaList,
  command,
  number,
  numberList,
  pair,
  toParams,
  toTags,
  wholeNumber,
} from '../options.js';
import { note, show, table, time } from '../output.js';
import { deleteCommand, resource } from './resource.js';

const name = (tags: Tags) => toParams(Object.entries(tags)).join(' ') || '(no tags)';

interface LinkOptions extends CommonOptions, Omit<LinkRequest, 'upstream' | 'downstream'> {
  upstream: Pairs;
  downstream: Pairs;
}

/** A link or location that leaves out one of a source's tags, such as its site, would do nothing. */
async function noteUnknown(client: Client, wanted: Tags[]): Promise<void> {
  const { sources } = await client.get<{ sources: Source[] }>('sources');
  for (const one of wanted) {
    if (!sources.some(({ tags, series }) => series > 0 && isDeepStrictEqual(tags, one)))
      note(
        `no readings have come from a source ${name(one)} yet. "stillwell sources" lists them with all their tags.`,
      );
  }
}

async function addLink(options: LinkOptions): Promise<void> {
  const client = new Client(options);
  const { travelTime, length, velocity, dispersion, carries } = options;
  const ends = { upstream: toTags(options.upstream), downstream: toTags(options.downstream) };
  const link = await client.post<Link>('links', {
    ...ends,
    travelTime,
    length,
    velocity,
    dispersion,
    carries,
  });
  show(options, link, ({ id }) => `Link ${id} is in force.`);
  await noteUnknown(client, [link.upstream, link.downstream]);
}

async function locate(
  pairs: Pairs,
  options: CommonOptions & { at?: number[]; clear?: boolean },
): Promise<void> {
  const [latitude, longitude, more] = options.at ?? [];
  if (options.clear ? options.at : longitude === undefined || more !== undefined)
    throw new Error('give either --at LATITUDE,LONGITUDE or --clear');
  const client = new Client(options);
  const body = { tags: toTags(pairs), location: options.clear ? null : { latitude, longitude } };
  await client.call('PUT', 'sources/location', { body });
  show(options, body, () => 'Saved.');
  await noteUnknown(client, [body.tags]);
}

async function showHealth(words: string[], { json, data, ...query }: CommonOptions): Promise<void> {
  const q = words.join(' ') || undefined;
  const answer = await new Client({ data }).get<SourceHealthAnswer>('sources/health', {
    ...query,
    q,
  });
  const { total, sources } = answer;
  show({ json }, answer, () =>
    table(
      ['source', 'health', 'open alerts', 'worst', 'last reading'],
      sources.map(({ tags, health, openAlerts, worst, lastReadingAt }) => [
        name(tags),
        health,
        openAlerts,
        worst && `${worst.id}: ${worst.metric} ${worst.condition}`,
        time(lastReadingAt),
      ]),
    ),
  );
  if (!json && total > sources.length)
    note(`these are the first of ${total}. Raise --limit to see more.`);
}

export function addSourceCommands(program: Command): void {
  const sources = resource<Source>(
    program,
    'sources',
    'see, locate and retire stations, hosts and the like',
    {
      source: ({ tags }) => name(tags),
      series: (source) => source.series,
      location: ({ location }) => location && `${location.latitude},${location.longitude}`,
      'last retired': ({ retiredAt }) => time(retiredAt),
    },
  );
  command(sources.group, 'health', 'list sources by their open alerts, worst first')
    .argument('[words...]', 'that must occur in their tags')
    .option('--health <state>', 'only event, approaching, silent, sensor-fault, pending or calm')
    .option('--limit <count>', 'how many', wholeNumber, 50)
    .action(showHealth);
  command(sources.group, 'locate', 'give a source coordinates, for subscriptions by distance')
    .argument('<name=value...>', 'its tags, as the list shows them', pair)
    .option('--at <lat,lon>', 'in degrees, negative for south and west', numberList)
    .option('--clear', 'remove them')
    .action(locate);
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
    reach: ({ length, velocity, dispersion }) =>
      length && `${length} m, ${velocity} m/s, ${dispersion} m²/s`,
  });
  command(links.group, 'add', 'link two sources')
    .requiredOption('--upstream <name=value>', 'a tag of the upper source (repeatable)', pair)
    .requiredOption('--downstream <name=value>', 'a tag of the lower source (repeatable)', pair)
    .option('--travel-time <duration>', 'such as 90m (default: length over velocity)')
    .option('--length <metres>', 'with the next two, lets events warn downstream', number)
    .option('--velocity <m/s>', "the water's mean speed", number)
    .option('--dispersion <m²/s>', 'the longitudinal dispersion coefficient', number)
    .option('--carries <a,b>', 'the metrics that travel', commaList)
    .action(addLink);
  deleteCommand(links.group, 'delete a link');
}
