// @ts-check
import { pathToFileURL } from 'node:url';
import { BIN, installAndBuild } from './checkout.js';

const npm = process.ppid;
await installAndBuild();

// If npm was ended meanwhile, nobody is left to stop the server.
if (process.ppid === npm) {
  // A relative --data means what it meant where the command was typed.
  process.chdir(process.env.INIT_CWD ?? '.');
  // Becoming `stillwell up`, rather than spawning it, puts npm's signals straight in its hands.
  process.argv.splice(1, 1, BIN, 'up');
  await import(pathToFileURL(BIN).href);
}
