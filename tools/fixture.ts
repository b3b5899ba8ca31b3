// npm run fixture: stores a backup in this version's format, which later versions must open.
import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { FORMAT_VERSION } from '#storage/light';
import { Api } from '../test/support/api.js';
import { FIXTURES, storeSample } from '../test/support/sample.js';
import { BIN, cleanEnvironment, startStillwell } from '../test/support/stillwell.js';

const file = join(FIXTURES, `format-${FORMAT_VERSION}.backup`);
const server = await startStillwell({ env: { STILLWELL_AUTO_RANK: 'false' } });
try {
  // A stream sends nothing out, wherever the fixture is opened.
  await storeSample(new Api(server), { type: 'stream' });
  execFileSync(process.execPath, [BIN, 'backup', file, '--overwrite', '--data', server.data], {
    env: cleanEnvironment(),
  });
  chmodSync(file, 0o644);
  console.log(`Wrote ${file}`);
} finally {
  await server.stop();
}
