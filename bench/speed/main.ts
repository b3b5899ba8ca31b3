// npm run bench [-- NAME…]
import { cpus } from 'node:os';
import { runChosen } from '../choose.js';
import { fanout } from './fanout.js';
import { forest } from './forest.js';
import { imports } from './imports.js';
import { agents, crowd, ingest, singles } from './ingest.js';
import { migrate } from './migrate.js';
import { paths } from './paths.js';
import { protocols } from './protocols.js';
import { queries } from './queries.js';
import { rank } from './rank.js';

console.log(
  `${cpus().length} cores (${process.arch}), Node ${process.version}. Medians, with the range.\n`,
);
await runChosen(process.argv.slice(2), {
  ingest,
  crowd,
  agents,
  singles,
  protocols,
  imports,
  migrate,
  queries,
  rank,
  fanout,
  forest,
  paths,
});
