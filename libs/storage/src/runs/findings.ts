// Runs/findings.
export {};
