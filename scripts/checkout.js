// @ts-check
// These scripts run before anything is installed or compiled, so they use only Node.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const COMPILER = join(ROOT, 'node_modules/ts7/bin/tsc');
const BUNDLER = join(ROOT, 'node_modules/vite/bin/vite.js');
export const BIN = join(ROOT, 'dist/apps/cli/src/main.js');

/** Installs the dependencies unless they already match the lockfile, then compiles. */
export async function installAndBuild() {
  if (!dependenciesAreCurrent()) await install();
  await run(process.execPath, [COMPILER, '-p', 'tsconfig.json']);
  await run(process.execPath, [BUNDLER, 'build', 'apps/dashboard', '--logLevel=warn']);
  chmodSync(BIN, 0o755);
}

function dependenciesAreCurrent() {
  const installedFile = join(ROOT, 'node_modules/.package-lock.json');
  if (!existsSync(installedFile) || !existsSync(COMPILER)) return false;
  const installed = packagesIn(installedFile);
  return Object.entries(packagesIn(join(ROOT, 'package-lock.json'))).every(
    ([path, { version, optional }]) =>
      path === '' || (path in installed ? installed[path].version === version : optional),
  );
}

/**
 * @param {string} lockfile
 * @returns {Record<string, {version?: string, optional?: boolean}>}
 */
function packagesIn(lockfile) {
  return JSON.parse(readFileSync(lockfile, 'utf8')).packages;
}

async function install() {
  console.error('Installing dependencies.');
  await run('npm', [
    // `ci` would start over when a single package has changed.
    ...(existsSync(COMPILER) ? ['install', '--no-save'] : ['ci']),
    // These undo what an outer `npm install --global` or `npm pack --dry-run` hands down.
    '--global=false',
    '--dry-run=false',
    `--prefix=${ROOT}`,
    '--include=dev',
    // Our own `prepare` would bring us back here, and no dependency needs its script.
    '--ignore-scripts',
    '--no-audit',
    '--loglevel=error',
  ]);
}

/**
 * Ends this process if the command fails. Standard output is left to `up --json` and `npm pack`.
 * @param {string} command
 * @param {string[]} args
 */
async function run(command, args) {
  const child = spawn(command, args, { cwd: ROOT, stdio: ['ignore', 2, 2] });
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
  const stop = () => child.kill();
  for (const signal of signals) process.on(signal, stop);
  await once(child, 'exit');
  for (const signal of signals) process.off(signal, stop);
  if (child.exitCode !== 0 || child.killed) process.exit(child.exitCode || 1);
}
