// What runs find, for subscribers.
export {};
