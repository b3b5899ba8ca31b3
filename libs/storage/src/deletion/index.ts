// Deletion.
export {};
