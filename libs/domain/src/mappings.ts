// Mappings say how outside data becomes series: a station's files, or an old database's tables.
import { z } from 'zod';
import { tagsSchema, textSchema } from './fields.js';
import { type ImportOptions, readOptionsSchema } from './imports.js';

/** Import options under a name. */
export const mappingOptionsSchema = readOptionsSchema.extend({
  tags: z.record(textSchema, textSchema).optional().describe('Added to every series'),
});
export type MappingOptions = z.output<typeof mappingOptionsSchema>;

export const mappingSchema = z.object({
  name: z.string(),
  options: z.looseObject({ tags: tagsSchema.optional() }),
  updatedAt: z.int(),
});
export interface Mapping {
  name: string;
  options: MappingOptions;
  updatedAt: number;
}

/** Options that are given win over saved ones, and tags do so by name. */
export function withMapping(
  given: ImportOptions,
  { tags, ...saved }: MappingOptions,
): ImportOptions {
  return { ...saved, ...given, tag: { ...tags, ...given.tag } };
}
