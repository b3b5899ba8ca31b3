import { z } from 'zod';

export const reviewActionSchema = z.enum(['accept', 'reject', 'fill', 'drift']);
export type ReviewAction = z.output<typeof reviewActionSchema>;
