// Query.
export {};
