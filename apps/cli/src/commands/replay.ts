import type { Command } from 'commander';
import { command, number, pair, withRange, withSelection } from '../options.js';

export function addReplayCommands(program: Command): void {
  withRange(
    withSelection(
      command(program, 'replay', 'play stored readings back as live ones, under new tags'),
    ),
  )
    .requiredOption('--as <name=value>', 'set this tag on the copies (repeatable)', pair)
    .option('--speed <factor>', 'how many times faster than it happened', number, 1)
    .option('--keep-times', 'keep the stored times, instead of stamping readings as they are sent')
    .action(async (options) => (await import('../replay.js')).replay(options));
}
