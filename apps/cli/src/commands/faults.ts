import type { Command } from 'commander';

export function addFaultCommands(_program: Command): void {}
