// Models.
export {};
