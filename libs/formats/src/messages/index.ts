// Messages.
export {};
