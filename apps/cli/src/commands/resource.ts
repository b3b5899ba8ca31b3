// The list and delete commands that every kind of stored thing has.
import type { Command } from 'commander';
import { Client } from '../client.js';
import { type CommonOptions, command, wholeNumber } from '../options.js';
import { note, show, table } from '../output.js';

type Columns<Item> = Record<string, (item: Item) => string | number | null | undefined>;

/** `name` is the path and the answer's key. The command's further options become the query. */
export function lists<Item>(list: Command, name: string, columns: Columns<Item>): Command {
  return list.action(async ({ json, data, ...query }: CommonOptions & { limit?: number }) => {
    const answer = await new Client({ data }).get<Record<string, Item[]>>(name, query);
    const cells = Object.values(columns);
    show({ json }, answer, () =>
      table(
        Object.keys(columns),
        answer[name].map((item) => cells.map((cell) => cell(item))),
      ),
    );
    if (!json && answer[name].length === query.limit)
      note(`there may be more than these ${query.limit}. Raise --limit to see them.`);
  });
}

/** A group such as `stillwell rules`, which lists when given no subcommand. */
export function resource<Item>(
  program: Command,
  name: string,
  description: string,
  columns: Columns<Item>,
): { group: Command; list: Command } {
  const group = program.command(name).description(description);
  const list = lists(
    command(group, 'list', `list ${name} (the default)`, { isDefault: true }),
    name,
    columns,
  );
  // As the default, the list is also given any mistyped subcommand.
  list.allowExcessArguments().hook('preAction', ({ args: [word] }) => {
    if (word !== undefined) group.error(`error: unknown command '${word}'`);
  });
  return { group, list };
}

export function deleteCommand(group: Command, description: string): void {
  command(group, 'delete', description)
    .argument('<id>', 'as the list shows it', wholeNumber)
    .action(async (id: number, options: CommonOptions) => {
      await new Client(options).delete(`${group.name()}/${id}`);
      show(options, { deleted: id }, () => 'Deleted.');
    });
}
