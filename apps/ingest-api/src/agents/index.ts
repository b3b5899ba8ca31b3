import type { Parts } from '../http/parts.js';
import { WriteController } from './write.controller.js';

export const AGENTS: Parts = { controllers: [WriteController], providers: [] };
