export const REVIEW = `SELECT`;
