import type { FastifyRequest } from 'fastify';
import { FAULT_LIMITS, InputError } from '#domain';
import { Allowance } from '../allowance.js';
import { apart } from '../apart/apart.js';
import { bodyChunks } from '../http/body.js';
import { type TableJob, type TableResults, doTableJob } from './table-files.js';

const tooMuch = 'The table takes too much memory. Split it, or import it as readings.';
/** Up to this, reading a table is quicker than starting a process. */
const SMALL_BYTES = 128 * 1024;
const LINE_END = 10;
const SEPARATORS = new Uint8Array(256);
for (const byte of Buffer.from(',;\t|\n\r')) SEPARATORS[byte] = 1;

const turns = new Allowance(1);

async function receive(upload: FastifyRequest): Promise<Buffer[]> {
  const { tableBytes, tableRows, tableCells } = FAULT_LIMITS;
  const chunks: Buffer[] = [];
  let rows = 0;
  let cells = 0;
  for await (const chunk of bodyChunks(upload, tableBytes)) {
    for (let i = 0; i < chunk.length; i++) {
      if (chunk[i] === LINE_END) rows++;
      cells += SEPARATORS[chunk[i]];
    }
    if (rows > tableRows || cells > tableCells) {
      throw new InputError(
        `A table may have up to ${tableRows} lines and ${tableCells} cells. Import larger data as readings.`,
        'too-large',
      );
    }
    chunks.push(chunk);
  }
  return chunks;
}

/** Large tables take turns. */
export async function workOnTable<Job extends TableJob>(upload: FastifyRequest, job: Job) {
  type Result = TableResults[Job['kind']];
  const { headers } = upload;
  if (Number(headers['content-length']) <= SMALL_BYTES && !headers['content-encoding'])
    return (await doTableJob(job, await receive(upload))) as Result;
  await turns.take(1);
  try {
    const chunks = await receive(upload);
    return (await apart({ kind: 'table', table: job, chunks }, { tooMuch })) as Result;
  } finally {
    turns.giveBack(1);
  }
}
