import { z } from 'zod';
import { emailSchema } from './channels.js';
import { sourceTagsSchema } from './sources.js';
import { alertFilterSchema } from './subscriptions.js';

const MOST_SOURCES = 1000;

/** What people without an account may subscribe to. */
export const residentOfferSchema = z
  .strictObject({
    enabled: z.boolean(),
    sources: z.array(sourceTagsSchema).max(MOST_SOURCES).default([]),
    match: alertFilterSchema
      .pick({ metric: true, rule: true, minSeverity: true })
      .default({})
      .describe("Which of those sources' events"),
  })
  .refine(({ enabled, sources }) => !enabled || sources.length > 0, {
    path: ['sources'],
    error: 'must list what residents may choose from',
  });
export type ResidentOffer = z.output<typeof residentOfferSchema>;

export const residentRequestSchema = z.strictObject({
  email: emailSchema,
  sources: z.array(sourceTagsSchema).min(1, 'choose at least one').max(MOST_SOURCES),
});
export type ResidentRequest = z.output<typeof residentRequestSchema>;
