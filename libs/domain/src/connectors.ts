// Brokers that readings come from and go to.
export {};
