import type { Parts } from '../http/parts.js';
import { LabelsController } from './labels.controller.js';
import { ReviewsController } from './reviews.controller.js';

export const REVIEW: Parts = { controllers: [LabelsController, ReviewsController], providers: [] };
