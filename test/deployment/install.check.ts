// Stillwell as a package, with the checkout that it came from gone.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { it, onTestFinished } from 'vitest';
import { freePort } from '../../apps/cli/src/up/ports.js';
import { scratchDir } from '../support/scratch.js';
import { copyCheckout, shell, userEnvironment } from './checkout.js';
import { expectMainJob } from './main-job.js';

const WAYS = [
  {
    name: 'npm pack',
    install: `(cd ../source && npm pack --silent --pack-destination ..)
      npm install --global --prefix . --no-audit ../stillwell-*.tgz`,
    bin: 'bin/stillwell',
  },
  {
    name: 'a git URL',
    install: `(cd ../source && git init -q && git add -A &&
        git -c user.name=test -c user.email=test@stillwell.test commit -qm all)
      echo {} > package.json
      npm install --no-audit "git+file://$PWD/../source"`,
    bin: 'node_modules/.bin/stillwell',
  },
];

it.for(WAYS)('runs the main job when installed from $name', async ({ install, bin }) => {
  const root = scratchDir();
  const [source, cwd] = [join(root, 'source'), join(root, 'home')];
  copyCheckout(source);
  mkdirSync(cwd);
  await shell(install, { cwd });
  rmSync(source, { recursive: true });

  const env = { ...userEnvironment(), STILLWELL_DATA: join(root, 'data') };
  const args = ['up', '--json', '--port', String(await freePort())];
  const up = spawn(join(cwd, bin), args, { cwd, env, stdio: ['ignore', 'pipe', 'inherit'] });
  const closed = once(up, 'close');
  onTestFinished(async () => {
    up.kill();
    await closed;
  });
  const [welcome] = await Promise.race([
    once(createInterface({ input: up.stdout }), 'line'),
    closed.then(([code]) => Promise.reject(new Error(`up exited with code ${code}`))),
  ]);

  await expectMainJob(
    (line) => shell(`${bin} ${line}`, { cwd, env }),
    JSON.parse(welcome).signInUrl,
  );
});
