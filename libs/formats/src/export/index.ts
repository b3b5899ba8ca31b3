// Export.
export {};
