import type { Parts } from '../http/parts.js';
import { ReadingsController } from './readings.controller.js';

export const QUERIES: Parts = { controllers: [ReadingsController], providers: [] };
