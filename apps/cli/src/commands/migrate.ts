import type { Command } from 'commander';
import { command } from '../options.js';

export function addMigrateCommands(program: Command): void {
  command(
    program,
    'migrate <mapping.yaml>',
    'copy tables of readings from MySQL, MariaDB or Postgres',
  )
    .option('--preview', 'show the series that the first rows make, and store nothing')
    .option('--restart', 'read every row again, as after adding to the lookup')
    .option('--overwrite', 'allow values that were stored in another way to change')
    .action(async (path, options) => (await import('../migrate/index.js')).migrate(path, options));
}
