import type { Command } from 'commander';

export function addDeletionCommands(_program: Command): void {}
