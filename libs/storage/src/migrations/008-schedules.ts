export const SCHEDULES = `SELECT`;
