import type { Command } from 'commander';
import type { AuditEntry, Token } from '#domain';
import { Client } from '../client.js';
import { type CommonOptions, commaList, command, wholeNumber } from '../options.js';
import { show, time } from '../output.js';
import { deleteCommand, lists, resource } from './resource.js';

export function addAccessCommands(program: Command): void {
  const { group } = resource<Token>(program, 'tokens', 'manage access tokens', {
    id: (token) => token.id,
    name: (token) => token.name,
    scopes: (token) => token.scopes.join(','),
    created: (token) => time(token.createdAt),
  });
  command(group, 'add <name>', 'create a token and print it, this once')
    .requiredOption('--scopes <a,b>', 'of write, read, operate and admin', commaList)
    .action(async (name: string, options: CommonOptions & { scopes: string[] }) => {
      show(
        options,
        await new Client(options).post<Token>('tokens', { name, scopes: options.scopes }),
        ({ token }) => token!,
      );
    });
  deleteCommand(group, 'revoke a token');

  lists<AuditEntry>(command(program, 'audit', 'list sign-ins and changes, newest first'), 'audit', {
    id: (entry) => entry.id,
    time: (entry) => time(entry.at),
    who: (entry) => entry.who + (entry.accountId === null ? ' (token)' : ''),
    from: (entry) => entry.address,
    request: (entry) => entry.request,
    answer: (entry) => `${entry.status ?? 'none'}${entry.madeId ? `, id ${entry.madeId}` : ''}`,
    details: (entry) => entry.details,
  })
    .option('--limit <count>', 'how many of the newest', wholeNumber, 50)
    .option('--before <id>', 'only older entries', wholeNumber);
}
