import { startStillwell } from '../test/support/stillwell.js';
import { Api } from './api.js';

type Benchmark = ((api: Api) => Promise<void>) & {
  settings?: Record<string, string>;
  isOptional?: boolean;
};

/** A benchmark whose server has settings other than the defaults. */
export const withSettings = (settings: Record<string, string>, benchmark: Benchmark): Benchmark =>
  Object.assign((api: Api) => benchmark(api), { settings });

/** A benchmark that runs only when it is named. */
export const optional = (benchmark: Benchmark): Benchmark =>
  Object.assign((api: Api) => benchmark(api), benchmark, { isOptional: true });

/** Runs the named benchmarks, or all of them, each on a new server. */
export async function runChosen(
  chosen: string[],
  benchmarks: Record<string, Benchmark>,
): Promise<void> {
  const unknown = chosen.find((name) => !(name in benchmarks));
  if (unknown)
    throw new Error(
      `No benchmark is named ${unknown}. There are: ${Object.keys(benchmarks).join(', ')}`,
    );

  for (const [name, benchmark] of Object.entries(benchmarks)) {
    if (chosen.length > 0 ? !chosen.includes(name) : benchmark.isOptional) continue;
    const env = { STILLWELL_WEBHOOK_ALLOW: '127.0.0.1', ...benchmark.settings };
    const server = await startStillwell({ env });
    await benchmark(new Api(server)).finally(server.stop);
    console.log();
  }
}
