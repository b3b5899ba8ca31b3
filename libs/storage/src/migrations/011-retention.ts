export const RETENTION = `SELECT`;
