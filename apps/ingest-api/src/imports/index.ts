import type { Parts } from '../http/parts.js';
import { ImportsController } from './imports.controller.js';

export const IMPORTS: Parts = { controllers: [ImportsController], providers: [] };
