// Arff.
export {};
