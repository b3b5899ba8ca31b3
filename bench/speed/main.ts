// npm run bench [-- NAME…]
import { cpus } from 'node:os';
import { optional, runChosen, withSettings } from '../choose.js';
import { bayes } from './bayes.js';
import { dashboard } from './dashboard.js';
import { fanout } from './fanout.js';
import { forest } from './forest.js';
import { idle } from './idle.js';
import { imports } from './imports.js';
import { agents, crowd, ingest, singles } from './ingest.js';
import { latency } from './latency.js';
import { migrate } from './migrate.js';
import { paths } from './paths.js';
import { protocols } from './protocols.js';
import { queries } from './queries.js';
import { rank, rankLarge } from './rank.js';
import { shortSeries } from './short-series.js';
import { size } from './size.js';
import { soak } from './soak.js';
import { storm } from './storm.js';

/** No automatic run takes a core in the middle of a round. */
const ON_REQUEST = { STILLWELL_AUTO_RANK: 'false' };
/** For a race of analyses against a peer that takes every core. */
const EVERY_CORE = {
  STILLWELL_MAP_WORKERS: String(Math.min(cpus().length, 12)),
  STILLWELL_AUTO_RANK: 'false',
};

console.log(
  `${cpus().length} cores (${process.arch}), Node ${process.version}. Medians, with the range.\n`,
);
await runChosen(process.argv.slice(2), {
  ingest,
  crowd,
  agents,
  singles,
  soak: optional(soak),
  protocols,
  imports,
  migrate,
  size,
  queries: withSettings(ON_REQUEST, queries),
  rank: withSettings(ON_REQUEST, rank),
  'rank-large': withSettings(ON_REQUEST, rankLarge),
  'short-series': withSettings(ON_REQUEST, shortSeries),
  dashboard: withSettings(ON_REQUEST, dashboard),
  latency,
  storm,
  fanout,
  idle,
  bayes: withSettings(EVERY_CORE, bayes),
  forest: withSettings(EVERY_CORE, forest),
  paths: withSettings({ STILLWELL_AUTO_RANK: 'false' }, paths),
});
