// npm run bench [-- NAME…]
import { cpus } from 'node:os';
import { startStillwell } from '../../test/support/stillwell.js';
import { Api } from '../api.js';
import { ingest } from './ingest.js';
import { paths } from './paths.js';
import { rank } from './rank.js';

const BENCHMARKS = { ingest, rank, paths };
const chosen = process.argv.slice(2);
const unknown = chosen.find((name) => !(name in BENCHMARKS));
if (unknown)
  throw new Error(
    `No benchmark is named ${unknown}. There are: ${Object.keys(BENCHMARKS).join(', ')}`,
  );

console.log(
  `${cpus().length} cores (${process.arch}), Node ${process.version}. Medians, with the range.\n`,
);
for (const [name, benchmark] of Object.entries(BENCHMARKS)) {
  if (chosen.length > 0 && !chosen.includes(name)) continue;
  const server = await startStillwell();
  await benchmark(new Api(server)).finally(server.stop);
  console.log();
}
