export const IMPORTS = `SELECT`;
