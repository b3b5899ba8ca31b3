import type { Command } from 'commander';
import type { Token } from '#domain';
import { Client } from '../client.js';
import { type CommonOptions, commaList, command } from '../options.js';
import { show, time } from '../output.js';
import { deleteCommand, resource } from './resource.js';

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
}
