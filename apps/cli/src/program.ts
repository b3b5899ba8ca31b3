// Commands load what is heavy only when they run, so that the others start quickly.
import { Command } from 'commander';
import { DEFAULT_PORT } from '#domain/light';
import { addAccessCommands } from './commands/access.js';
import { addAccountCommands } from './commands/accounts.js';
import { addAlertCommands } from './commands/alerts.js';
import { addAnalysisCommands } from './commands/analyses.js';
import { addConnectorCommands } from './commands/connectors.js';
import { addDeletionCommands } from './commands/deletion.js';
import { addExportCommands } from './commands/export.js';
import { addFaultCommands } from './commands/faults.js';
import { addForecastCommands } from './commands/forecast.js';
import { addImportCommand } from './commands/import.js';
import { addMigrateCommands } from './commands/migrate.js';
import { addQueueCommands } from './commands/queues.js';
import { addOperatingCommands } from './commands/operating.js';
import { addReadingCommands } from './commands/readings.js';
import { addReplayCommands } from './commands/replay.js';
import { addResidentCommands } from './commands/residents.js';
import { addReviewCommands } from './commands/review.js';
import { addRuleCommands } from './commands/rules.js';
import { addRunCommands } from './commands/runs.js';
import { addScheduleCommands } from './commands/schedules.js';
import { addSilenceCommands } from './commands/silences.js';
import { addSourceCommands } from './commands/sources.js';
import { addSubscriptionCommands } from './commands/subscriptions.js';
import { command, wholeNumber } from './options.js';

export const program = new Command('stillwell').showHelpAfterError(
  'Add --help to see the options.',
);

program.commandsGroup('Start:');
command(program, 'up', 'run every service, with private Postgres and Redis servers')
  .option('--port <number>', `the port to listen on (default: ${DEFAULT_PORT})`, wholeNumber)
  .option('--map-workers <number>', 'how many cores analyses may use (default: 1)', wholeNumber)
  .action(async (options) => (await import('./up/index.js')).up(options));
command(program, 'demo', 'stream a made-up river network, and see what is sent and what is held')
  .option('--notify', 'go ahead even though subscribers would get the demo alerts')
  .action(async (options) => (await import('./demo.js')).demo(options));
const GROUPS = {
  'Bring readings in:': [
    addImportCommand,
    addMigrateCommands,
    addReplayCommands,
    addConnectorCommands,
  ],
  'Look at and manage readings:': [addReadingCommands, addExportCommands, addDeletionCommands],
  'Analyse:': [
    addAnalysisCommands,
    addFaultCommands,
    addForecastCommands,
    addReviewCommands,
    addRunCommands,
    addScheduleCommands,
    addQueueCommands,
  ],
  'Alert:': [
    addRuleCommands,
    addAlertCommands,
    addSubscriptionCommands,
    addSilenceCommands,
    addSourceCommands,
  ],
  'People and access:': [addAccountCommands, addResidentCommands, addAccessCommands],
  'Look after it:': [addOperatingCommands],
};
for (const [heading, adders] of Object.entries(GROUPS)) {
  program.commandsGroup(heading);
  for (const add of adders) add(program);
}
