// Deleting readings, by request or by age.
export {};
