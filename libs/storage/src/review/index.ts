// Review.
export {};
