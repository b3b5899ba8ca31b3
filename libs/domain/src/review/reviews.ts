import { z } from 'zod';
import {
  checkRange,
  durationSchema,
  idSchema,
  pageSchema,
  rangeFields,
  tagParam,
  tagsSchema,
  textSchema,
} from '../fields.js';
import { selectionSchema } from '../selection.js';

export const MAX_SERIES_PER_REVIEW = 10_000;
/** Far above any real offset, and too small to make a finite reading overflow. */
const MAX_OFFSET = 1e100;

const reviewActionSchema = z.enum(['accept', 'reject', 'fill', 'drift']);
const offsetSchema = z.number().min(-MAX_OFFSET).max(MAX_OFFSET);

const authorSchema = textSchema
  .optional()
  .describe("For a token that people share. It is recorded with the token's name");

const common = {
  select: selectionSchema.optional(),
  alertId: idSchema.optional().describe('A finding or other alert, for its series and range'),
  ...rangeFields,
  reason: textSchema,
  author: authorSchema,
};

export const reviewRequestSchema = z
  .discriminatedUnion(
    'action',
    [
      z.strictObject({
        action: z.enum(['accept', 'reject']).describe('Whether the readings are good'),
        ...common,
      }),
      z.strictObject({
        action: z.literal('fill'),
        ...common,
        maxGap: durationSchema.optional().describe('The longest gap to draw a line across'),
      }),
      z.strictObject({
        action: z.literal('drift'),
        ...common,
        startOffset: offsetSchema.default(0).describe('Added to a reading at `from`'),
        endOffset: offsetSchema.describe('Added to a reading at `to`'),
      }),
    ],
    `must be one of ${reviewActionSchema.options.join(', ')}`,
  )
  .refine(
    ({ select, alertId }) => (select === undefined) !== (alertId === undefined),
    'must have either select or alertId',
  );
export type ReviewRequest = z.output<typeof reviewRequestSchema>;

export const undoRequestSchema = z
  .strictObject({ reason: textSchema.optional(), author: authorSchema })
  .default({});
export type UndoRequest = z.output<typeof undoRequestSchema>;

export const reviewSchema = z.object({
  id: z.int(),
  action: reviewActionSchema,
  series: z.array(z.object({ metric: z.string(), tags: tagsSchema })),
  from: z.int(),
  to: z.int(),
  alertId: z.int().nullable(),
  step: z.int().nullable().describe("A fill's spacing, in milliseconds"),
  startOffset: z.number().nullable(),
  endOffset: z.number().nullable(),
  author: z.string(),
  reason: z.string(),
  createdAt: z.int(),
  undoneAt: z.int().nullable(),
  undoneBy: z.string().nullable(),
  undoReason: z.string().nullable(),
});
export type Review = z.output<typeof reviewSchema>;

/** `from` and `to` find the reviews that overlap them. */
export const reviewQuerySchema = pageSchema
  .extend({
    metric: textSchema.optional(),
    tag: tagParam.optional(),
    ...rangeFields,
    action: reviewActionSchema.optional(),
    alertId: idSchema.optional(),
  })
  .check(checkRange);
export type ReviewQuery = z.output<typeof reviewQuerySchema>;
