// Mappings.
export {};
