// Runs that repeat.
export {};
