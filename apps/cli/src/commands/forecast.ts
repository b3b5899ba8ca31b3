import type { Command } from 'commander';

export function addForecastCommands(_program: Command): void {}
