import { runService } from '#platform';
import { AutomaticRuns } from './automatic-runs.js';
import { Reconciler } from './reconciler.js';
import { Reducer } from './reducer.js';

runService('reduce-worker', { providers: [Reducer, Reconciler, AutomaticRuns] });
