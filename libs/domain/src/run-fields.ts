import { z } from 'zod';
import { rangeFields } from './fields.js';
import { LIMITS } from './limits.js';

/** What every kind of run takes. */
export const runFields = {
  ...rangeFields,
  seed: z.int().default(1).describe('The same seed gives the same rows'),
  shards: z
    .int()
    .min(1)
    .max(LIMITS.shardsPerStage)
    .optional()
    .describe('Map jobs a stage. By default it follows the size of the data'),
};
