import { runService } from '#platform';
import { AutomaticRuns } from './automatic-runs.js';
import { Housekeeper } from './housekeeper.js';
import { Reconciler } from './reconciler.js';
import { Reducer } from './reducer.js';
import { Scheduler } from './scheduler.js';

runService('reduce-worker', {
  providers: [Reducer, Reconciler, Housekeeper, AutomaticRuns, Scheduler],
});
