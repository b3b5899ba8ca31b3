// Fault runs, for people to read.
export const FAULT_DESCRIBERS = {};
