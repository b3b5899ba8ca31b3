export const CONNECTORS = `SELECT`;
