// Outliers.
export {};
