import type { Run } from '#domain';
import { type Body, call, withId } from './client.js';

export type RunBody = Body<'post', '/api/v1/runs'>;

/** Starts a run and waits for its end. Aborting cancels it. Throws unless it is done. */
export async function runToEnd(body: RunBody, signal?: AbortSignal): Promise<Run> {
  // Not aborted with the rest, as its answer is needed to cancel the run.
  let run = await call('post', '/api/v1/runs', { params: { query: { wait: '1s' } }, body });
  const { id } = run;
  try {
    while (run.finishedAt === null) {
      const params = { path: { id }, query: { wait: '20s' } };
      run = await call('get', '/api/v1/runs/{id}', { params, signal });
    }
  } catch (error) {
    if (signal?.aborted) await call('post', '/api/v1/runs/{id}/cancel', withId(id));
    throw error;
  }
  if (run.state !== 'done') throw new Error(run.error ?? `The run was ${run.state}.`);
  return run;
}

export const rowsOf = async <Row>(id: number, signal?: AbortSignal) =>
  (await call('get', '/api/v1/runs/{id}/rows', { ...withId(id), signal })) as Row[];
