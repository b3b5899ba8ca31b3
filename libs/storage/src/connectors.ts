// Connectors.
export {};
