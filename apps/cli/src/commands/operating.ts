import type { Command } from 'commander';
import { command } from '../options.js';

export function addOperatingCommands(program: Command): void {
  command(program, 'doctor', 'name what is wrong with this installation, and the fix').action(
    async (options) => (await import('../doctor/index.js')).doctor(options),
  );
  command(program, 'backup', "copy this machine's database to one file, running or not")
    .argument('<file>', 'or - for standard output')
    .option('--overwrite', 'replace the file if it exists')
    .action(async (file, options) => (await import('../backup/backup.js')).backup(file, options));
  command(program, 'restore', 'fill a new data directory or database from a backup')
    .argument('<file>', 'or - for standard input')
    .option('--overwrite', 'delete everything that the database holds now')
    .action(async (file, options) => (await import('../backup/restore.js')).restore(file, options));
}
