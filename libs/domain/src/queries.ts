// Queries and exports.
export {};
