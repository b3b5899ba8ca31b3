import type { Parts } from '../http/parts.js';

export const REVIEW: Parts = { controllers: [], providers: [] };
