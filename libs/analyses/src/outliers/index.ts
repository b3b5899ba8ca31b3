import { rank } from '../rank/index.js';

export const OUTLIER_ANALYSES = { rank };
export const rankFor = (_request: object) => rank;
