// Labels, flags and corrections.
export {};
