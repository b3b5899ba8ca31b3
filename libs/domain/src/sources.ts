import { z } from 'zod';
import { durationSchema, tagsSchema, textSchema } from './fields.js';

/** The tags that name a source, such as `{"station": "mill"}`. */
export const sourceTagsSchema = z.record(textSchema, textSchema);

export const sourceSchema = z.object({
  tags: tagsSchema,
  series: z.int(),
  retiredAt: z.int().nullable().describe('When it was last retired. A later reading undoes that'),
});
export type Source = z.output<typeof sourceSchema>;

export const linkRequestSchema = z.strictObject({
  upstream: sourceTagsSchema,
  downstream: sourceTagsSchema,
  travelTime: durationSchema,
});
export type LinkRequest = z.output<typeof linkRequestSchema>;

export const linkSchema = z.object({ id: z.int(), ...linkRequestSchema.shape });
export type Link = z.output<typeof linkSchema>;
