// npm run accuracy -- FOLDER, which holds logan-river, queensland-rivers and nab.
import { join } from 'node:path';
import { startStillwell } from '../../test/support/stillwell.js';
import { Api } from '../api.js';
import { nab } from './nab.js';
import { rivers } from './rivers.js';

const [folder] = process.argv.slice(2);
if (!folder)
  throw new Error('Give the folder of labelled data. docs/accuracy.md says what it holds.');

const server = await startStillwell();
try {
  const api = new Api(server);
  await rivers(api, [join(folder, 'logan-river'), join(folder, 'queensland-rivers')]);
  await nab(api, join(folder, 'nab'));
} finally {
  await server.stop();
}
