import { z } from 'zod';
import { tagsSchema } from './fields.js';
import { classMeasuresSchema } from './models.js';

export const trainRowSchema = classMeasuresSchema;

export const classifyRowSchema = z.object({
  tags: tagsSchema,
  t: z.int(),
  label: z.string(),
  confidence: z.number(),
  metrics: z.array(z.string()).describe('Those behind a fault, strongest first'),
});
export type ClassifyRow = z.output<typeof classifyRowSchema>;

export const FAULT_REQUESTS = [] as const;
