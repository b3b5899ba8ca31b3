// Saved import settings.
export {};
