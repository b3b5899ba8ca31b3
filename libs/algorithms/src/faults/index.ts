// Faults.
export {};
