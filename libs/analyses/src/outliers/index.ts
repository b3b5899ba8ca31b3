import { rank } from '../rank/index.js';

export const OUTLIER_ANALYSES = { rank };
