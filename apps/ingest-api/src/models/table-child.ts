// Takes one table job from its parent, and answers with the result or with why it has none.
import { InputError } from '#domain';
import { type TableJob, doTableJob } from './table-files.js';

export type ChildAnswer = { result: unknown } | Pick<InputError, 'message' | 'kind'>;

const answer = (message: ChildAnswer) => process.send!(message);

process.on('disconnect', () => process.exit());
process.once('message', ({ job, chunks }: { job: TableJob; chunks: Uint8Array[] }) => {
  doTableJob(job, chunks).then(
    (result) => answer({ result }),
    (error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      answer({ message: error.message, kind: error.kind });
    },
  );
});
