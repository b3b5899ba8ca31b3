export const MODELS = `SELECT`;
