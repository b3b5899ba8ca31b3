// npm run accuracy -- FOLDER [NAME…], where the folder holds the labelled sets.
import { join } from 'node:path';
import { runChosen } from '../choose.js';
import { faults } from './faults.js';
import { forecasts } from './forecasts.js';
import { nab } from './nab.js';
import { rivers } from './rivers.js';

const [folder, ...chosen] = process.argv.slice(2);
if (!folder)
  throw new Error('Give the folder of labelled data. docs/accuracy.md says what it holds.');

await runChosen(chosen, {
  rivers: (api) => rivers(api, [join(folder, 'logan-river'), join(folder, 'queensland-rivers')]),
  nab: (api) => nab(api, join(folder, 'nab')),
  faults: (api) => faults(api, folder),
  forecasts: (api) => forecasts(api, folder),
});
