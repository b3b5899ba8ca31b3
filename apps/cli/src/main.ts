#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { messageOf } from '#domain/light';
import { printable } from './output.js';
import { program } from './program.js';

const manifest = new URL('../../../../package.json', import.meta.url);
const { version, description } = JSON.parse(readFileSync(manifest, 'utf8')) as Record<
  string,
  string
>;
program.description(description).version(version);

// A reader such as `head` may stop early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') process.exit(0);
  console.error(`stillwell: cannot write the output: ${error.message}`);
  process.exit(1);
});

try {
  await program.parseAsync();
} catch (error) {
  console.error(`stillwell: ${messageOf(error).split('\n').map(printable).join('\n')}`);
  process.exitCode = 1;
}
