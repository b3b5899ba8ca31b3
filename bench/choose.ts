import { startStillwell } from '../test/support/stillwell.js';
import { Api } from './api.js';

/** Runs the named benchmarks, or all of them, each on a new server. */
export async function runChosen(
  chosen: string[],
  benchmarks: Record<string, (api: Api) => Promise<void>>,
): Promise<void> {
  const unknown = chosen.find((name) => !(name in benchmarks));
  if (unknown)
    throw new Error(
      `No benchmark is named ${unknown}. There are: ${Object.keys(benchmarks).join(', ')}`,
    );

  for (const [name, benchmark] of Object.entries(benchmarks)) {
    if (chosen.length > 0 && !chosen.includes(name)) continue;
    const server = await startStillwell({ env: { STILLWELL_WEBHOOK_ALLOW: '127.0.0.1' } });
    await benchmark(new Api(server)).finally(server.stop);
    console.log();
  }
}
