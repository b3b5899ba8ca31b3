// Trained fault classifiers.
export {};
