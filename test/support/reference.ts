// Published tables with known answers. They belong to others, so they are not in this repository.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Tests that need them are skipped unless REFERENCE_TABLES names their folder. */
export const hasReferenceTables = Boolean(process.env.REFERENCE_TABLES);

export const referenceTable = (name: string) =>
  readFileSync(join(process.env.REFERENCE_TABLES!, name), 'utf8');
