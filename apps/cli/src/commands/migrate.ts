import type { Command } from 'commander';

export function addMigrateCommands(_program: Command): void {}
