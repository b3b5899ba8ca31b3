import type { Parts } from '../http/parts.js';

export const MODELS: Parts = { controllers: [], providers: [] };
