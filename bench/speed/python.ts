// Peers that run in Python. `PYTHON` names an interpreter other than Debian's.
import { execFile, spawnSync } from 'node:child_process';
import { promisify } from 'node:util';

const PYTHON = process.env.PYTHON ?? '/usr/bin/python3';

/** Runs a script of this folder and gives the JSON that it prints, or nothing if `module` is missing. */
export async function runPython<Answer>(
  module: string,
  script: string,
  args: (string | number)[],
): Promise<Answer | undefined> {
  if (spawnSync(PYTHON, ['-c', `import ${module}`]).status !== 0) {
    console.log(`${module} is skipped, as ${PYTHON} cannot import it`);
    return undefined;
  }
  // With -B, Python leaves no cache in the checkout.
  const line = ['-B', `bench/speed/${script}`, ...args.map(String)];
  const env = { ...process.env, SPARK_LOCAL_IP: '127.0.0.1' };
  return JSON.parse((await promisify(execFile)(PYTHON, line, { env })).stdout) as Answer;
}
