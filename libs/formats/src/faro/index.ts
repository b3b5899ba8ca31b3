// Faro.
export {};
