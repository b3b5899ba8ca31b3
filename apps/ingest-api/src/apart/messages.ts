import type { Batch, ImportOptions, InputError } from '#domain';
import type { BinaryFormat } from '#formats';
import type { TableJob } from '../models/table-files.js';

export type Job =
  | { kind: 'table'; table: TableJob; chunks: Uint8Array[] }
  /** The file is the process's standard input. */
  | { kind: 'file'; format: BinaryFormat; options: ImportOptions };

/** The child waits for any message in answer to a batch. */
export type ChildMessage =
  | { type: 'batch'; batch: Batch }
  | { type: 'result'; result: unknown }
  | { type: 'refusal'; message: string; kind: InputError['kind'] };
