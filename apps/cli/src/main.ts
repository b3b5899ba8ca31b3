#!/usr/bin/env node
import { messageOf } from '#domain/light';
import { printable } from './output.js';
import { program } from './program.js';

// A reader such as `head` may stop early.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  process.exit(error.code === 'EPIPE' ? 0 : 1),
);

try {
  await program.parseAsync();
} catch (error) {
  console.error(`stillwell: ${messageOf(error).split('\n').map(printable).join('\n')}`);
  process.exitCode = 1;
}
