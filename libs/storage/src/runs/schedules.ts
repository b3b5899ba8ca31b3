// Runs/schedules.
export {};
