import { randomUUID } from 'node:crypto';
import { open, unlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { FileHost, FileResult } from '#formats';
import { Allowance } from '../allowance.js';
import { apart } from '../apart/apart.js';

const TOO_MUCH = {
  xlsx: 'the workbook is too large to read; save its sheet as CSV',
  parquet: 'the Parquet file is damaged, or its row groups are too large to read',
};

const turns = new Allowance(2);

/** Keeps the upload in a temporary file, which has no name, so not even a crash leaves it behind. */
export const readApart: FileHost['readBinary'] = async (format, bytes, options, store) => {
  const path = join(tmpdir(), `stillwell-${randomUUID()}`);
  const file = await open(path, 'wx+', 0o600);
  try {
    await unlink(path);
    await writeFile(file, bytes);
    await turns.take(1);
    const setting = { tooMuch: TOO_MUCH[format], fd: file.fd, store };
    const result = apart({ kind: 'file', format, options }, setting);
    return (await result.finally(() => turns.giveBack(1))) as FileResult;
  } finally {
    await file.close();
  }
};
