export const FAULT_ANALYSES = {};
